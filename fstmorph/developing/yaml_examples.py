"""The YAML test files of Giella, as examples.

    Tests:
      Noun - cat:
        cat+N+Pl: cats
        fish+N+Pl: [fish, fishes, ~fishs]

A `~` marks a wrong form. A file whose name ends in `.gen.yaml` or `.ana.yaml` is for one direction only. The file is
read as a row of events, so no object is ever made of it, and `no` or `1.0` stays text.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from fstmorph.developing.examples import Example
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.runtime.unicode import compose_accents

YAML_ENDINGS = ("yaml", "yml")
LAYOUT = "Under `Tests:`, each test has a name, and under that lines of `analysis: form` or `analysis: [form, form]`."
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # the first is ten times as fast, but may not be built


def read_yaml_examples(path: Path, encoding: str) -> list[Example]:
    """Read the examples of a YAML file."""
    text = "".join("\n" if line.isspace() else line for _, line in read_lines(path, encoding))  # YAML refuses tabs
    try:
        return list(_Reader(path, text).examples())
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise GrammarError(f"this isn't YAML: {problem}.", Place(str(path), mark.line + 1 if mark else 0)) from None


class _Reader:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._events: Iterator[Any] = yaml.parse(text, LOADER)
        self._directions = {suffix.lower() for suffix in path.suffixes}

    def examples(self) -> Iterator[Example]:
        for event in self._events:
            if isinstance(event, yaml.MappingStartEvent):
                for key, value in self._items(event):
                    if key.value.lower() == "tests":
                        yield from self._tests(value)
                    elif key.value.lower() == "config":  # it names the transducers, which `test` is given itself
                        self._skip(value)
                    else:
                        raise self._misplaced(key)
            elif isinstance(event, yaml.NodeEvent) and getattr(event, "value", True):
                raise self._misplaced(event)

    def _tests(self, start: Any) -> Iterator[Example]:
        for _, test in self._items(start):
            for analysis, forms in self._items(test):
                is_negated = analysis.value.startswith("~")
                query = (compose_accents(analysis.value.lstrip("~")),)
                place = self._place(analysis)
                generates, analyzes = ".ana" not in self._directions, ".gen" not in self._directions
                for form in self._forms(forms) or [""]:
                    is_wrong = form.startswith("~") != is_negated or not form
                    yield Example(query, compose_accents(form.lstrip("~")), is_wrong, place, generates, analyzes)

    def _items(self, start: Any) -> Iterator[tuple[Any, Any]]:
        """Yield the first events of a mapping's keys and values. The caller reads each value to its end."""
        if isinstance(start, yaml.ScalarEvent) and not start.value:
            return
        if not isinstance(start, yaml.MappingStartEvent):
            raise self._misplaced(start)
        while not isinstance(key := next(self._events), yaml.MappingEndEvent):
            if not isinstance(key, yaml.ScalarEvent):
                raise self._misplaced(key)
            yield key, next(self._events)

    def _forms(self, start: Any) -> list[str]:
        events = [start]
        if isinstance(start, yaml.SequenceStartEvent):
            events = []
            while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
                events.append(event)
        for event in events:
            if not isinstance(event, yaml.ScalarEvent):
                raise self._misplaced(event)
        return [event.value for event in events if event.value]

    def _skip(self, start: Any) -> None:
        depth = int(isinstance(start, yaml.CollectionStartEvent))
        while depth:
            event = next(self._events)
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)

    def _misplaced(self, event: Any) -> GrammarError:
        what = "an alias isn't supported" if isinstance(event, yaml.AliasEvent) else "this can't stand here"
        return GrammarError(f"{what}. {LAYOUT}", self._place(event))

    def _place(self, event: Any) -> Place:
        return Place(str(self._path), event.start_mark.line + 1)
