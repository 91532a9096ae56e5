"""The benchmark's input files, made from the data folder once."""

import gzip
import random
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path

from fstmorph import read_sentences

PARTS = ("train", "dev", "test")
SLOTS, SLOT_KINDS = 2, ("NOUN", "VERB", "AUX")


@dataclass(frozen=True)
class Inputs:
    data: Path
    work: Path

    def find(self, folder, stem):
        if not (found := sorted((self.data / folder).glob(f"*{stem}.*"))):
            raise SystemExit(f"{self.data / folder} has no file named {stem}.")
        return found[0]

    def made(self, name, lines):
        if not (path := self.work / name).exists():
            with (draft := self.work / f"{name}.draft").open("w", encoding="utf-8") as file:
                file.writelines(lines)
            draft.replace(path)
        return path

    def treebank(self, language, *parts):
        paths = (self.find(f"paper/{language}", part) for part in parts)
        texts = ((gzip.decompress if own.suffix == ".gz" else bytes)(own.read_bytes()).decode() for own in paths)
        return self.made(f"{language}-{'-'.join(parts)}.conllu", texts)

    def tenth(self, language, part):
        blocks = self.treebank(language, part).read_text("utf-8").strip().split("\n\n")
        return self.made(f"{language}-{part}-tenth.conllu", (f"{own}\n\n" for own in blocks[::10]))

    @cached_property
    def _english(self):
        return [own for part in PARTS[::-1] for own in read_sentences(self.find("ud/en_ewt", part))]

    @cached_property
    def _listed(self):
        rows = self.find("unimorph", "eng")
        lines = (gzip.decompress if rows.suffix == ".gz" else bytes)(rows.read_bytes()).decode().splitlines()
        return sorted({form for line in lines if line and (form := line.split("\t")[1]).isalpha()})

    def _new_words(self):
        """Without end, and all distinct: the table's forms, and then compounds of them."""
        listed, seen, choose = self._listed, set(self._listed), random.Random(0)
        yield from choose.sample(listed, len(listed))
        while True:
            if (word := choose.choice(listed)[:4] + choose.choice(listed)) not in seen:
                seen.add(word)
                yield word

    def _sentences(self, words):
        """The treebank over and over. From the second time on, its words that occur once give way to new ones."""
        counts, new = Counter(word.form for own in self._english for word in own), self._new_words()
        for lap in count():
            for sentence in self._english:
                if words <= 0:
                    return
                words -= len(sentence.words)
                is_rare = [lap and counts[word.form] == 1 and word.form.isalpha() for word in sentence]
                pairs = zip(sentence, is_rare, strict=True)
                own = (replace(word, form=(form := next(new)), lemma=form) if rare else word for word, rare in pairs)
                yield replace(sentence, words=tuple(own)) if any(is_rare) else sentence

    def words(self, size):
        return self.made(f"words-{size}.txt", (f"{word.form}\n" for own in self._sentences(size) for word in own))

    def distinct_words(self, size):
        return self.made(
            f"distinct-{size}.txt", (f"{word}\n" for _, word in zip(range(size), self._new_words(), strict=False))
        )

    def text(self, size):
        """A paragraph on each line."""
        sentences = ("\n\n" * own.starts_paragraph + own.text for own in self._sentences(size))
        return self.made(f"text-{size}.txt", chain(sentences, ["\n"]))

    def slots(self, size, every=1):
        """A sentence on each line, of which one in `every` has up to two slots."""
        choose = random.Random(0)

        def line(number, sentence):
            places = [at for at, word in enumerate(sentence) if word.tag.pos in SLOT_KINDS and word.lemma.isalpha()]
            hidden = choose.sample(places, min(SLOTS, len(places))) if number % every == 0 else ()
            words = enumerate(sentence)
            return (
                " ".join(f"{{{own.lemma}}}" if at in hidden else own.form.replace("{", "(") for at, own in words) + "\n"
            )

        return self.made(f"slots-{size}-{every}.txt", map(line, count(), self._sentences(size)))
