"""`fstmorph init`: a first `grammar.toml` for an Apertium or Giella checkout, other sources, or a new grammar."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from fstmorph.developing.makefiles import Makefile
from fstmorph.grammar.project import KINDS_BY_ENDING, LEXICON_KINDS, MANIFEST, Project
from fstmorph.runtime.errors import GrammarError, OutputError, Place
from fstmorph.runtime.files import format_suffix, read_lines, writing

STARTER = Path(__file__).with_name("starter")
APERTIUM_SOURCE = re.compile(r"apertium-(?P<code>\w+)\.(?P=code)\.(?P<ending>lexd|lexc|dix|twoc|twol)")
GIELLA_FOLDERS = ("src/fst/morphology", "src/fst", "src/morphology", ".")  # from the newest layout to the oldest
GIELLA_FILTERS = "giella-filters.xfst"
# Giella's own build leaves out the words with the first kind of tag, and takes the second kind out of the analyses.
UNWANTED_TAG = re.compile(r"\+(?:Err/\S+|Use/(?:GC|PMatch|TTS)|Orth/IPA)")
HIDDEN_TAG = re.compile(r"\+(?:(?:Sem|Use|Dial|Area|OLang|CmpN|CmpNP|Orth|Gram)/\S+|v\d+|MWE|String)")


class Draft(NamedTuple):
    """The files to write, by name, and what kind of project they are for."""

    kind: str
    files: dict[str, str]


def start_project(folder: Path) -> Draft:
    """Write a manifest into a folder, with any other files that it needs. No file is ever replaced."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OutputError(f"this can't be made a folder: {error.strerror}.", Place(str(folder))) from None
    _refuse_existing(folder, [MANIFEST])
    draft = _apertium(folder) or _giella(folder) or _other_sources(folder) or _new_grammar()
    _refuse_existing(folder, draft.files)
    for name, text in draft.files.items():
        with writing(folder / name) as file:
            file.write(text)
    return draft


def _refuse_existing(folder: Path, names: Iterable[str]) -> None:
    for path in (folder / name for name in names):
        if path.exists() or path.is_symlink():
            raise OutputError("this is there already. Edit it, or remove it to have a new one.", Place(str(path)))


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # a JSON string is a TOML string too


def _list(key: str, names: Sequence[str]) -> str:
    one_line = f"{key} = [{', '.join(map(_quoted, names))}]"
    return one_line if len(names) <= 2 else "\n".join([f"{key} = [", *(f"    {_quoted(name)}," for name in names), "]"])


def _manifest(*lines: str) -> dict[str, str]:
    return {MANIFEST: "".join(f"{line}\n" for line in lines if line)}


def _text_of(path: Path) -> str:
    return "".join(line for _, line in read_lines(path))


def _apertium(folder: Path) -> Draft | None:
    """Draft the sources that the language's generator is made from."""
    matches = [match for path in sorted(folder.iterdir()) if (match := APERTIUM_SOURCE.fullmatch(path.name))]
    if not matches:
        return None
    code = matches[0]["code"]
    by_ending = {match["ending"]: match[0] for match in matches if match["code"] == code}
    made_from = Makefile(folder / "Makefile.am").made_from([f"{code}.autogen.bin", f"{code}.autogen.hfst"])
    # The rules that compile two-level rules are often in Apertium's own files, and not in the language's.
    used = {ending: name for ending, name in by_ending.items() if any(f".{ending}" in made for made in made_from)}
    used = used if used.keys() & set(LEXICON_KINDS) else by_ending
    lexicon = next((used[ending] for ending in ("lexd", "lexc", "dix") if ending in used), None)
    if lexicon is None:
        return None
    lines = [_list("sources", [lexicon, *(used[ending] for ending in ("twoc", "twol") if ending in used)])]
    lines.append(f"name = {_quoted(f'apertium-{code}')}")
    if lexicon.endswith(".lexc"):
        lines.append('dialect = "hfst"')
    if not lexicon.endswith(".dix") and "Dir/" in _text_of(folder / lexicon):
        lines += ['# This gives the analyzer. For the generator, omit "Dir/LR" and "Err/Orth".', 'omit = ["Dir/RL"]']
    return Draft("an Apertium language", _manifest(*lines))


def _giella(folder: Path) -> Draft | None:
    """Draft the lexicons and the phonology that the makefiles name, and the filters of the normative generator."""
    homes = [folder / name for name in GIELLA_FOLDERS if (folder / name / "root.lexc").is_file()]
    if not homes or not any((homes[0] / name).exists() for name in ("stems", "affixes")):
        return None
    home = homes[0]
    makefile = Makefile(home / "Makefile.am", home / "Makefile.modifications-phon.am")
    named = [
        home / name for variable in ("GT_LEXC_SRCS", "GENERATED_LEXC_SRCS") for name in makefile.words_of(variable)
    ]
    lexicons = list(dict.fromkeys([home / "root.lexc", *(named or sorted(home.glob("*/*.lexc")))]))
    phonology = [
        home / name for name in makefile.words_of("GT_PHONOLOGY_MAIN") or ("phonology.twolc", "phonology.xfscript")
    ]
    sources = [path for path in lexicons if path.is_file()] + [path for path in phonology if path.is_file()][:1]
    missing = sum(not path.is_file() for path in lexicons)
    tests = sorted({path.parent for path in folder.glob("**/gt-norm-yamls/*.yaml")})

    def names(paths: Iterable[Path]) -> list[str]:
        return [path.relative_to(folder).as_posix() for path in paths]

    manifest = _manifest(
        f"# The makefile names {missing} more lexicons, which it makes from other checkouts. Add them if you have them."
        if missing
        else "",
        _list("sources", [*names(sources), GIELLA_FILTERS]),
        _list("examples", [f"{name}/*.yaml" for name in names(tests)]) if tests else "",
        'dialect = "hfst"',
        "flag-is-epsilon = true",
    )
    return Draft("a Giella language", manifest | {GIELLA_FILTERS: _giella_filters(_text_of(home / "root.lexc"))})


def _giella_filters(root: str) -> str:
    """Return a script that leaves out unwanted words, hides tags that are no morphology, and removes boundaries."""
    declarations = re.sub(r"(?<!%)!.*", "", root).partition("\nLEXICON")[0]
    symbols = sorted({re.sub("%(.)", r"\1", word) for word in declarations.split() if '"' not in word})
    unwanted = [symbol for symbol in symbols if UNWANTED_TAG.fullmatch(symbol)]
    hidden = [symbol for symbol in symbols if HIDDEN_TAG.fullmatch(symbol) and symbol not in unwanted]
    lines = ["# What Giella's filters do for the normative analyzer and generator, in short.", "define Raw;"]
    steps = []
    for name, tags, step in (("Hidden", hidden, "[0 <- Hidden]"), ("Unwanted", unwanted, "~$Unwanted")):
        if tags:
            lines.append(f"define {name} " + "\n    | ".join(f'"{tag}"' for tag in tags) + ";")
            steps.append(step)
    lines.append("define Boundary %> | %< | %« | %» | %# | %^;")
    steps += ["Raw", "[Boundary -> 0]"]
    escaped = {"»7": "»", "«7": "«", "#7": "#", "_7": "_", "[>]": ">", "[<]": "<"}  # characters that are no boundary
    if restored := [f'"{written}" -> "{meant}"' for written, meant in escaped.items() if written in symbols]:
        steps.append(f"[{', '.join(restored)}]")
    return "\n".join([*lines, f"regex {' .o. '.join(steps)};", ""])


def _other_sources(folder: Path) -> Draft | None:
    files = sorted(path for path in folder.iterdir() if path.is_file() and format_suffix(path.name) in KINDS_BY_ENDING)
    if not files:
        return None
    try:
        return Draft("its sources", _manifest(_list("sources", [path.name for path in Project.open(folder).sources])))
    except GrammarError:
        files.sort(key=lambda path: KINDS_BY_ENDING[format_suffix(path.name)] not in LEXICON_KINDS)
        advice = "# Put these in the order that they apply, and remove those that aren't part of the grammar."
        return Draft("its sources", _manifest(advice, _list("sources", [path.name for path in files])))


def _new_grammar() -> Draft:
    return Draft("a new grammar", {path.name: _text_of(path) for path in sorted(STARTER.iterdir())})
