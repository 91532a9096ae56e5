"""A model's parts as the contents of its files: JSON for tables, and safetensors for arrays."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.numpy

from fstmorph.fst import Transducer
from fstmorph.morphology import Grammar, GrammarMorphology, Morphology
from fstmorph.morphology.grammar import Meaning
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.pairing import Pairing
from fstmorph.pipeline.storage import Content
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.casing import CaseHabits
from fstmorph.text.contractions import Contractions
from fstmorph.text.spacing import BoundForms
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.scanner import Scanner
from fstmorph.text.tokenizer.upgrade import from_version_1

TABLES, TRANSDUCERS = "tables.json", "transducers.safetensors"
AnyMorphology = Morphology | GrammarMorphology


def transducers_of(morphology: AnyMorphology, tokenizer: Tokenizer) -> dict[str, Transducer]:
    grammars = {f"{grammar.source}-generator": grammar.transducer for grammar in morphology.grammars}
    learned = morphology.transducers if isinstance(morphology, Morphology) else {}
    return {**grammars, **learned, **_tokenizer_transducers(tokenizer)}


def _tokenizer_transducers(tokenizer: Tokenizer) -> dict[str, Transducer]:
    return {
        "tokenizer": tokenizer.scanner.transducer,
        **({"segmenter": tokenizer.segmenter} if tokenizer.segmenter else {}),
    }


def _tokenizer_table(tokenizer: Tokenizer) -> dict[str, Any]:
    return {
        "starts": tokenizer.scanner.starts.tolist(),
        "classes": tokenizer.scanner.classes.tolist(),
        "rules": tokenizer.rules,
        "endings": tokenizer.endings,
        "contractions": tokenizer.contractions.tokens,
    }


def pack_tokenizer(tokenizer: Tokenizer) -> dict[str, bytes]:
    """For a model that has no morphology."""
    transducers = _tokenizer_transducers(tokenizer)
    symbols = {name: own.symbols.names for name, own in transducers.items()}
    arcs = {key: array for name, own in transducers.items() for key, array in own.to_arrays(name).items()}
    return pack_part("tokenizer", {**_tokenizer_table(tokenizer), "symbols": symbols}, arcs)


def unpack_tokenizer(files: Mapping[str, Content]) -> Tokenizer:
    table, arrays = unpack_part("tokenizer", files)
    return _tokenizer(
        table, {name: Transducer.from_arrays(name, own, arrays) for name, own in table["symbols"].items()}
    )


def pack(morphology: AnyMorphology, tokenizer: Tokenizer, bound_forms: BoundForms) -> dict[str, bytes]:
    transducers = transducers_of(morphology, tokenizer)
    tables: dict[str, Any] = {
        "bound_forms": bound_forms.to_json(),
        "tokenizer": _tokenizer_table(tokenizer),
        "symbols": {name: transducer.symbols.names for name, transducer in transducers.items()},
        "grammars": {grammar.source: asdict(grammar.meaning) for grammar in morphology.grammars},
    }
    if isinstance(morphology, Morphology):
        tables |= {
            "tagset": morphology.tagset.to_json(),
            "paradigms": morphology.paradigms.to_json(),
            "case": morphology.habits.to_json(),
            "pairings": {pairing.grammar.source: pairing.to_json() for pairing in morphology.pairings},
        }
    arcs = {key: array for name, transducer in transducers.items() for key, array in transducer.to_arrays(name).items()}
    return {TABLES: _as_json(tables), TRANSDUCERS: safetensors.numpy.save(arcs)}


def unpack(files: Mapping[str, Content]) -> tuple[AnyMorphology, Tokenizer, BoundForms]:
    tables, arrays = json.loads(files[TABLES][:]), _arrays(files[TRANSDUCERS])
    transducers = {name: Transducer.from_arrays(name, names, arrays) for name, names in tables["symbols"].items()}
    tokenizer, bound_forms = (
        _tokenizer(tables.get("tokenizer"), transducers),
        BoundForms.from_json(tables["bound_forms"]),
    )
    meanings = tables.get("grammars", {})  # format version 1 has none
    grammars = [Grammar(transducers.pop(f"{source}-generator"), Meaning(**own)) for source, own in meanings.items()]
    if grammars and "tagset" not in tables:
        return GrammarMorphology(grammars), tokenizer, bound_forms
    tagset = Tagset.from_json(tables["tagset"])
    pairings = [Pairing.from_json(grammar, tagset, tables["pairings"][grammar.source]) for grammar in grammars]
    paradigms, habits = Paradigms.from_json(tables["paradigms"]), CaseHabits.from_json(tables["case"])
    return Morphology(transducers, tagset, paradigms, habits, pairings), tokenizer, bound_forms


def _tokenizer(data: Mapping[str, Any] | None, transducers: dict[str, Transducer]) -> Tokenizer:
    """It takes its own out of the transducers."""
    if data is None:
        return Tokenizer(from_version_1(transducers.pop("tokenizer")))
    scanner = Scanner(transducers.pop("tokenizer"), np.array(data["starts"]), np.array(data["classes"]))
    segmenter = transducers.pop("segmenter", None)
    return Tokenizer(scanner, data["rules"], segmenter, data["endings"], Contractions(data["contractions"]))


def pack_part(name: str, settings: Mapping[str, Any], weights: Arrays) -> dict[str, bytes]:
    """The scorer, or the model of agreement."""
    return {f"{name}.json": _as_json(settings), f"{name}.safetensors": safetensors.numpy.save(weights)}


def unpack_part(name: str, files: Mapping[str, Content]) -> tuple[dict[str, Any], Arrays]:
    return json.loads(files[f"{name}.json"][:]), _arrays(files[f"{name}.safetensors"])


def _arrays(content: Content) -> Arrays:
    """Views into a mapped file, where the library would copy. It is a header's length, the header, and the data."""
    if isinstance(content, bytes):
        return safetensors.numpy.load(content)
    start = 8 + int.from_bytes(content[:8], "little")
    data, arrays = np.frombuffer(content, np.uint8, offset=min(start, len(content))), {}
    for name, entry in json.loads(content[8:start]).items():
        kind = "?" if entry["dtype"] == "BOOL" else f"<{entry['dtype'][0].lower()}{int(entry['dtype'][1:]) // 8}"
        arrays[name] = data[slice(*entry["data_offsets"])].view(kind).reshape(entry["shape"])
    return arrays


def _as_json(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode()
