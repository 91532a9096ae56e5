"""The benchmark's input files, made from the data folder once and kept in the work folder."""

import gzip
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, cycle, islice
from pathlib import Path

from benchmarks.data_files import find_file
from fstmorph import read_sentences
from fstmorph.text.corpus import treebank

WEB_TREEBANKS = {"en": "ud/en_ewt", "ru": "ud/ru_taiga"}
TREEBANK_PARTS = ("train", "dev", "test")
# A line to inflect has up to so many slots, which are words of these parts of speech.
MAX_SLOTS_PER_LINE = 2
SLOT_PARTS_OF_SPEECH = ("NOUN", "VERB", "AUX")
# A made-up compound is so many letters of one word, and then the whole of another.
COMPOUND_PREFIX_LENGTH = 4


@dataclass(frozen=True)
class Inputs:
    """What a run is given. Each public method returns the path of a file, and a size is a number of words."""

    data: Path
    work: Path
    peer_python: str  # the Python that has spaCy, BlingFire, UDPipe and fluent.runtime
    language: str = "en"  # of the running text

    def write_once(self, name, pieces):
        """Return a file of the work folder. If it is missing, write the pieces of text to it."""
        path = self.work / name
        if not path.exists():
            draft = self.work / f"{name}.draft"  # so that an interrupted run leaves no half of a file
            with draft.open("w", encoding="utf-8") as file:
                file.writelines(pieces)
            draft.replace(path)
        return path

    def web_treebank(self, part):
        """Return a part of the language's treebank of web text, as the data folder has it."""
        return find_file(self.data / WEB_TREEBANKS[self.language], part)

    def inflection_table(self):
        """Return UniMorph's English table, as the data folder has it."""
        return find_file(self.data / "unimorph", "eng")

    def treebank(self, language, *parts):
        """Return these parts of a language's treebank as one uncompressed file."""
        texts = (_read_text(find_file(self.data / "paper" / language, part)) for part in parts)
        return self.write_once(f"{language}-{'-'.join(parts)}.conllu", texts)

    def tenth_of_treebank(self, language, part):
        sentences = self.treebank(language, part).read_text("utf-8").strip().split("\n\n")
        return self.write_once(f"{language}-{part}-tenth.conllu", (f"{sentence}\n\n" for sentence in sentences[::10]))

    def words(self, size):
        """Return running text with a word on each line."""
        lines = (f"{word.form}\n" for sentence in self._sentences(size) for word in sentence)
        return self.write_once(f"{self.language}-words-{size}.txt", lines)

    def distinct_words(self, size):
        """Return a word on each line, no two of them the same."""
        return self.write_once(f"distinct-{size}.txt", (f"{word}\n" for word in islice(self._new_words(), size)))

    def text(self, size):
        """Return running text with a paragraph on each line."""

        def pieces():
            for sentence in self._sentences(size):
                if sentence.starts_paragraph:
                    yield "\n\n"
                yield sentence.text
            yield "\n"

        return self.write_once(f"{self.language}-text-{size}.txt", pieces())

    def slots(self, size, every=1):
        """Return a sentence on each line, of which one in `every` has slots."""
        rng = random.Random(0)

        def lines():
            for number, sentence in enumerate(self._sentences(size)):
                slot_positions = _choose_slots(sentence, rng) if number % every == 0 else ()
                yield _line_with_slots(sentence, slot_positions)

        return self.write_once(f"{self.language}-slots-{size}-{every}.txt", lines())

    def gold(self, size):
        """Return sentences with their tags and lemmas, as CoNLL-U."""
        blocks = (treebank.serialize(sentence, str(number)) for number, sentence in enumerate(self._sentences(size), 1))
        return self.write_once(f"{self.language}-gold-{size}.conllu", blocks)

    def stream(self, size):
        """Return Apertium's stream of the words that are all letters, each with its readings in the whole treebank."""

        def lines():
            readings = defaultdict(set)
            for word in (word for sentence in self._web_sentences for word in sentence if word.lemma.isalpha()):
                readings[word.form].add(f"/{word.lemma}<{str(word.tag).replace('|', '><')}>")
            for sentence in self._sentences(size):
                forms = [word.form for word in sentence if word.form.isalpha() and readings[word.form]]
                yield " ".join(f"^{form}{''.join(sorted(readings[form]))}$" for form in forms) + "^./.<PUNCT>$\n"

        return self.write_once(f"{self.language}-stream-{size}.apertium", lines())

    def lines_with(self, form, size):
        """Return a sentence on each line that has this word just once. They are repeated if they are too few."""

        def lines():
            words_left = size
            for sentence in cycle(self._web_sentences):
                if words_left <= 0:
                    return
                if [word.lemma.lower() for word in sentence].count(form.lower()) == 1 and f"{form} " in sentence.text:
                    words_left -= len(sentence.words)
                    yield sentence.text.strip() + "\n"

        return self.write_once(f"{self.language}-with-{form}-{size}.txt", lines())

    def _sentences(self, size):
        """Yield the treebank of web text over and over, until there have been `size` words.

        From the second time on, its words that occur once give way to new ones, so that the vocabulary keeps growing.
        """
        form_counts = Counter(word.form for sentence in self._web_sentences for word in sentence)
        rare_forms = {form for form, form_count in form_counts.items() if form_count == 1 and form.isalpha()}
        new_words = self._new_words()
        words_left = size
        for lap in count():
            for sentence in self._web_sentences:
                if words_left <= 0:
                    return
                words_left -= len(sentence.words)
                yield sentence if lap == 0 else _replace_words(sentence, rare_forms, new_words)

    def _new_words(self):
        """Yield distinct words without end: the inflection table's forms, and then compounds of them."""
        forms = self._table_forms
        rng = random.Random(0)
        yield from rng.sample(forms, len(forms))
        seen = set(forms)
        while True:
            compound = rng.choice(forms)[:COMPOUND_PREFIX_LENGTH] + rng.choice(forms)
            if compound not in seen:
                seen.add(compound)
                yield compound

    @cached_property
    def _web_sentences(self):
        return [sentence for part in reversed(TREEBANK_PARTS) for sentence in read_sentences(self.web_treebank(part))]

    @cached_property
    def _table_forms(self):
        """The inflection table's distinct forms that are all letters. They are its second column."""
        lines = _read_text(self.inflection_table()).splitlines()
        forms = {line.split("\t")[1] for line in lines if line}
        return sorted(form for form in forms if form.isalpha())


def _read_text(path):
    content = path.read_bytes()
    if path.suffix == ".gz":
        content = gzip.decompress(content)
    return content.decode()


def _replace_words(sentence, replaced_forms, new_words):
    """Return the sentence with the next of `new_words`, as form and lemma, for each word of `replaced_forms`."""
    words = []
    for word in sentence:
        if word.form in replaced_forms:
            new_word = next(new_words)
            words.append(replace(word, form=new_word, lemma=new_word))
        else:
            words.append(word)
    return replace(sentence, words=tuple(words))


def _choose_slots(sentence, rng):
    """Return the positions of some random words that can be slots."""
    candidates = [
        position
        for position, word in enumerate(sentence)
        if word.tag.pos in SLOT_PARTS_OF_SPEECH and word.lemma.isalpha()
    ]
    return rng.sample(candidates, min(MAX_SLOTS_PER_LINE, len(candidates)))


def _line_with_slots(sentence, slot_positions):
    words = []
    for position, word in enumerate(sentence):
        if position in slot_positions:
            words.append("{" + word.lemma + "}")
        else:
            words.append(word.form.replace("{", "("))  # a brace of the text would start a slot
    return " ".join(words) + "\n"
