"""A model's objects as the contents of its files, and back: JSON for tables, and safetensors for arrays.

Every model has a core, which is its transducers and the tables that go with them. A trained one has further
parts, such as its scorer, each in a pair of files: `scorer.json` and `scorer.safetensors`.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence, ValuesView
from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import safetensors.numpy

from fstmorph.fst import Transducer
from fstmorph.morphology import Grammar, GrammarMorphology, LearnedMorphology, Morphology
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.lemma_prior import LemmaPrior
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.tag_symbols import Meaning
from fstmorph.pipeline.manifest import Content
from fstmorph.runtime.kernels import Arrays
from fstmorph.text.casing import CaseHabits
from fstmorph.text.contractions import Contractions, Homograph
from fstmorph.text.spacing import NO_BOUND_FORMS, BoundForms
from fstmorph.text.tagset import Tagset
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.scanner import Scanner

if TYPE_CHECKING:
    from fstmorph.grammar.stems import Stem
    from fstmorph.messages.rules import Rules

TABLES = "tables.json"
TRANSDUCERS = "transducers.safetensors"
# The weights for sentence ends, if a treebank taught any. They outweigh the tables, and few commands use them.
ENDINGS = "endings.json"
LEMMA_PRIOR = "lemmas.safetensors"
HEADER_SIZE_BYTES = 8  # a safetensors file is its header's size, the header in JSON, and the data


class Core(NamedTuple):
    """What every model has."""

    grammars: list[Grammar]
    learned: LearnedMorphology | None  # None for grammars alone
    tokenizer: Tokenizer
    bound_forms: BoundForms


class SavedPart(NamedTuple):
    """The two files of a part, still to be read."""

    settings: Content
    arrays: Content

    def unpack(self) -> tuple[dict[str, Any], Arrays]:
        return json.loads(self.settings[:]), _arrays(self.arrays)


class SavedParts(NamedTuple):
    """The parts that a model may have beside its core. Grammars with no tag set have only the last three."""

    scorer: SavedPart | None = None
    inflector: SavedPart | None = None
    reranker: SavedPart | None = None
    agreement: SavedPart | None = None
    rules: SavedPart | None = None
    chooser: SavedPart | None = None
    stems: SavedPart | None = None


class _SavedWeights(Mapping[str, float]):
    """A JSON object of numbers, which is read when it is first used."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    @cached_property
    def _weights(self) -> dict[str, float]:
        weights: dict[str, float] = json.loads(self._content)
        return weights

    def __getitem__(self, name: str) -> float:
        return self._weights[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def values(self) -> ValuesView[float]:
        return self._weights.values()


def saved_parts(files: Mapping[str, Content]) -> SavedParts:
    """Sort a trained model's files into its parts. Raise a `KeyError` for half a part, or one of no known kind."""
    names = {role.partition(".")[0] for role in files.keys() - {TABLES, TRANSDUCERS, ENDINGS, LEMMA_PRIOR}}
    if unknown := names.difference(SavedParts._fields):
        raise KeyError(min(unknown))
    return SavedParts(**{name: _saved_part(name, files) for name in names})


def pack_part(name: str, settings: Mapping[str, Any], arrays: Arrays) -> dict[str, bytes]:
    """Return the two files of a part."""
    return {f"{name}.json": _as_json(settings), f"{name}.safetensors": safetensors.numpy.save(arrays)}


def pack_rules(rules: Rules) -> dict[str, bytes]:
    """Return the files of a language's rules for messages. Empty rules have none."""
    return pack_part("rules", *rules.to_data()) if rules else {}


def pack_stems(stems: Sequence[Stem]) -> dict[str, bytes]:
    """Return the files of a lexicon's stems, as compressed JSON. With no stems there are none."""
    if not stems:
        return {}
    content = zlib.compress(json.dumps(stems, ensure_ascii=False).encode(), level=1)
    return pack_part("stems", {}, {"stems": np.frombuffer(content, np.uint8)})


def unpack_stems(part: SavedPart | None) -> list[Stem]:
    """Return the stems that `pack_stems` saved."""
    from fstmorph.grammar.stems import Stem

    if part is None:
        return []
    _, arrays = part.unpack()
    return list(map(Stem._make, json.loads(zlib.decompress(arrays["stems"].tobytes()))))


def unpack_part(name: str, files: Mapping[str, Content]) -> tuple[dict[str, Any], Arrays]:
    """Return the settings and the arrays of a part."""
    return _saved_part(name, files).unpack()


def _saved_part(name: str, files: Mapping[str, Content]) -> SavedPart:
    return SavedPart(files[f"{name}.json"], files[f"{name}.safetensors"])


def pack_grammars(grammars: Sequence[Grammar], tokenizer: Tokenizer) -> dict[str, bytes]:
    """Return the core files of grammars with no corpus behind them."""
    return _pack_core(GrammarMorphology(grammars), tokenizer, NO_BOUND_FORMS, {})


def pack_learned(morphology: LearnedMorphology, tokenizer: Tokenizer, bound_forms: BoundForms) -> dict[str, bytes]:
    """Return the core files of a trained model."""
    learned_tables = {
        "tagset": morphology.tagset.to_json(),
        "paradigms": morphology.paradigms.to_json(),
        "case": morphology.habits.to_json(),
        "pairings": {pairing.grammar.source: pairing.to_json() for pairing in morphology.pairings},
    }
    files = _pack_core(morphology, tokenizer, bound_forms, learned_tables)
    return files | {LEMMA_PRIOR: safetensors.numpy.save(morphology.lemma_prior.to_arrays())}


def _pack_core(
    morphology: Morphology, tokenizer: Tokenizer, bound_forms: BoundForms, more_tables: Mapping[str, Any]
) -> dict[str, bytes]:
    """Return the files of a model's core, by their roles."""
    transducers = morphology.transducers | tokenizer_transducers(tokenizer)
    tables = {
        "bound_forms": bound_forms.to_json(),
        "tokenizer": _tokenizer_table(tokenizer),
        "symbols": _symbols_of(transducers),
        "grammars": {grammar.source: asdict(grammar.meaning) for grammar in morphology.grammars},
        **more_tables,
    }
    endings = {ENDINGS: _as_json(tables["tokenizer"].pop("endings"))} if tokenizer.endings else {}
    return {TABLES: _as_json(tables), TRANSDUCERS: safetensors.numpy.save(_arcs_of(transducers)), **endings}


def unpack(files: Mapping[str, Content]) -> Core:
    """Make the objects of a model's core."""
    tables = json.loads(files[TABLES][:])
    transducers = _transducers(tables["symbols"], _arrays(files[TRANSDUCERS]))
    bound_forms = BoundForms.from_json(tables["bound_forms"])
    # Format 1 has no grammars, and its tokenizer is a transducer with no table.
    if "tokenizer" in tables:
        if ENDINGS in files:  # up to format 3, they are in the table
            tables["tokenizer"]["endings"] = _SavedWeights(files[ENDINGS][:])
        tokenizer = _take_tokenizer(tables["tokenizer"], transducers)
    else:
        from fstmorph.text.tokenizer.upgrade import from_version_1

        tokenizer = Tokenizer(from_version_1(transducers.pop("tokenizer")))
    grammars = [
        Grammar(transducers.pop(f"{source}-generator"), Meaning(**meaning))
        for source, meaning in tables.get("grammars", {}).items()
    ]
    if grammars and "tagset" not in tables:
        return Core(grammars, None, tokenizer, bound_forms)
    tagset = Tagset.from_json(tables["tagset"])
    learned = LearnedMorphology(
        transducers,
        tagset,
        Paradigms.from_json(tables["paradigms"]),
        CaseHabits.from_json(tables["case"]),
        [Pairing.from_json(grammar, tagset, tables["pairings"][grammar.source]) for grammar in grammars],
        LemmaPrior(**_arrays(files[LEMMA_PRIOR])) if LEMMA_PRIOR in files else LemmaPrior(),
    )
    return Core(grammars, learned, tokenizer, bound_forms)


def pack_tokenizer(tokenizer: Tokenizer) -> dict[str, bytes]:
    """Return a tokenizer as a part of its own, for a parser or a translator, which has no core."""
    transducers = tokenizer_transducers(tokenizer)
    table = {**_tokenizer_table(tokenizer), "symbols": _symbols_of(transducers)}
    return pack_part("tokenizer", table, _arcs_of(transducers))


def unpack_tokenizer(files: Mapping[str, Content]) -> Tokenizer:
    """Make the tokenizer that `pack_tokenizer` saved."""
    table, arrays = unpack_part("tokenizer", files)
    return _take_tokenizer(table, _transducers(table["symbols"], arrays))


def tokenizer_transducers(tokenizer: Tokenizer) -> dict[str, Transducer]:
    """Return a tokenizer's transducers by name."""
    transducers = {"tokenizer": tokenizer.scanner.transducer}
    if tokenizer.segmenter:
        transducers["segmenter"] = tokenizer.segmenter
    return transducers


def _tokenizer_table(tokenizer: Tokenizer) -> dict[str, Any]:
    return {
        "starts": tokenizer.scanner.starts.tolist(),
        "classes": tokenizer.scanner.classes.tolist(),
        "rules": tokenizer.rules,
        "endings": dict(tokenizer.endings),
        "contractions": tokenizer.contractions.tokens,
        "homographs": tokenizer.contractions.homographs,
    }


def _take_tokenizer(table: Mapping[str, Any], transducers: dict[str, Transducer]) -> Tokenizer:
    """Make a tokenizer, and remove its transducers from those given."""
    scanner = Scanner(transducers.pop("tokenizer"), np.array(table["starts"]), np.array(table["classes"]))
    segmenter = transducers.pop("segmenter", None)
    homographs = {token: Homograph(*fields) for token, fields in table.get("homographs", {}).items()}
    return Tokenizer(
        scanner, table["rules"], segmenter, table["endings"], Contractions(table["contractions"], homographs)
    )


def _symbols_of(transducers: Mapping[str, Transducer]) -> dict[str, Sequence[str]]:
    return {name: transducer.symbols.names for name, transducer in transducers.items()}


def _arcs_of(transducers: Mapping[str, Transducer]) -> Arrays:
    arrays: Arrays = {}
    for name, transducer in transducers.items():
        arrays |= transducer.to_arrays(name)
    return arrays


def _transducers(symbols: Mapping[str, list[str]], arrays: Arrays) -> dict[str, Transducer]:
    return {name: Transducer.from_arrays(name, symbol_names, arrays) for name, symbol_names in symbols.items()}


def _arrays(content: Content) -> Arrays:
    """Read a safetensors file. Of a mapped file the arrays are views, which processes share; the library would copy."""
    if isinstance(content, bytes):
        return safetensors.numpy.load(content)
    data_start = HEADER_SIZE_BYTES + int.from_bytes(content[:HEADER_SIZE_BYTES], "little")
    data = np.frombuffer(content, np.uint8, offset=min(data_start, len(content)))
    arrays = {}
    for name, entry in json.loads(content[HEADER_SIZE_BYTES:data_start]).items():
        start, stop = entry["data_offsets"]
        arrays[name] = data[start:stop].view(_numpy_type(entry["dtype"])).reshape(entry["shape"])
    return arrays


def _numpy_type(name: str) -> str:
    """Return numpy's name for a type of safetensors: `<f2` for `F16`."""
    if name == "BOOL":
        return "?"
    kind, bits = name[0], int(name[1:])
    return f"<{kind.lower()}{bits // 8}"


def _as_json(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, ensure_ascii=False).encode()
