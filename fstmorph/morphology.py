"""Forms and analyses from transducers in tiers: the first tier that has an answer gives them all.

`lexicon` holds what the corpus showed. `analogy` lends a lemma's forms to tags that are spelled
alike. `guesser` applies edit rules to any word.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from fstmorph.casing import Alphabet, CaseHabits, Casing, in_capitals
from fstmorph.fst import Path, Transducer
from fstmorph.induction import guesser, lexicon
from fstmorph.induction.lexicon import Entry, tag_symbol
from fstmorph.induction.paradigms import Paradigms
from fstmorph.induction.syncretism import Syncretism
from fstmorph.sentence import Sentence, normalize
from fstmorph.tags import Tag
from fstmorph.tagset import Tagset

GENERATORS = ("lexicon", "analogy", "guesser")
ANALYZERS = ("lexicon", "guesser")
LEAST_GUESS = 0.01  # guesses under this share of the best one are dropped
CACHED_LEMMAS = 4096


@dataclass(frozen=True, slots=True)
class Candidate:
    """A form of a lemma, or an analysis of a form.

    `cost` is the transducer's own, and `probability` is that normalized over the answers to the query.
    """

    lemma: str
    tag: Tag
    form: str
    probability: float
    cost: float
    source: str

    @property
    def analysis(self) -> str:
        """The transducer's symbols joined together: `cat+NOUN|Number=Plur`."""
        return self.lemma + tag_symbol(self.tag)


class Morphology:
    def __init__(
        self, transducers: Mapping[str, Transducer], tagset: Tagset, paradigms: Paradigms, habits: CaseHabits
    ) -> None:
        self.transducers = dict(transducers)
        self.tagset = tagset
        self.paradigms = paradigms
        self.habits = habits
        self.alphabet = habits.alphabet
        self._tags = {tag_symbol(tag): tag for tag in tagset.tags}
        self._generated = lru_cache(CACHED_LEMMAS)(self._nothing_generated)
        self.attested_tags = lru_cache(CACHED_LEMMAS)(self._attested_tags)

    @staticmethod
    def learn(sentences: Sequence[Sentence]) -> "Morphology":
        habits = CaseHabits.learn(sentences)
        words = [word for sentence in sentences for word in sentence.words]
        tags = [tag for tag, _ in Counter(word.tag for word in words).most_common()]
        spelled = {tag: tag for tag in tags}  # one spelling of each, as UniMorph's order is free
        written = Counter(
            Entry(normalize(word.lemma), spelled[word.tag], normalize(word.form))
            for word in words
            if word.lemma and word.form
        )
        base = _base_forms(written, habits.alphabet)
        syncretism = Syncretism.learn(base, tags)
        transducers = {
            "lexicon-generator": lexicon.generator(base),
            "analogy-generator": lexicon.generator(syncretism.analogies(base)),
            "guesser-generator": guesser.generator(base, syncretism.neighbours),
            "lexicon-analyzer": lexicon.analyzer(base | written),
            "guesser-analyzer": guesser.analyzer(base),
            "commonest-form": lexicon.commonest_forms(written),
        }
        return Morphology(transducers, Tagset(tags, syncretism.feature_weights), Paradigms.learn(base), habits)

    def generate(self, lemma: str, tags: Collection[Tag]) -> list[list[Candidate]]:
        """For each of these tags of the tag set, the lemma's forms, best first. There is always one."""
        lemma = normalize(lemma)
        known = self._generated(lemma)
        by_spelling: defaultdict[str, list[Tag]] = defaultdict(list)
        for tag in tags:
            if tag not in known:
                by_spelling[self._spelling(lemma, tag.pos)].append(tag)
        for spelling, missing in by_spelling.items():
            for tag, forms in self._generate(spelling, missing).items():
                known[tag] = forms if spelling == lemma else [self._recased(form, lemma) for form in forms]
        return [known[tag] for tag in tags]

    def paradigm(self, lemma: str, tags: Sequence[Tag]) -> list[Candidate]:
        """The forms for those of the tags that suit the lemma, in the tags' order."""
        attested = self.attested_tags(lemma) or self.attested_tags(self.alphabet.lower(lemma))
        return [found for forms in self.generate(lemma, self.paradigms.select(tags, attested)) for found in forms]

    def _nothing_generated(self, lemma: str) -> dict[Tag, list[Candidate]]:
        return {}

    def _generate(
        self, lemma: str, tags: Iterable[Tag], tiers: Sequence[str] = GENERATORS
    ) -> dict[Tag, list[Candidate]]:
        missing = {tag_symbol(self.tagset.tags[self.tagset.numbers[tag]]) for tag in tags}
        found: dict[Tag, list[Candidate]] = {}
        for source in tiers:
            if not missing:
                break
            by_tag: defaultdict[str, list[Path]] = defaultdict(list)
            for path in self.transducers[f"{source}-generator"].expand(lemma, missing):
                if path.output:
                    by_tag[path.free].append(path)
            for symbol, paths in by_tag.items():
                tag = self._tags[symbol]
                found[tag] = [
                    Candidate(lemma, tag, path.output, probability, path.cost, source)
                    for path, probability in _normalized(paths, source)
                ]
            missing -= by_tag.keys()
        return found

    def _attested_tags(self, lemma: str) -> tuple[Tag, ...]:
        """The tags that the lexicon has for exactly this spelling of the lemma."""
        paths = self.transducers["lexicon-generator"].expand(normalize(lemma), self._tags)
        return tuple(dict.fromkeys(self._tags[path.free] for path in paths))

    def _spelling(self, lemma: str, pos: str) -> str:
        """`city` for `City`, if only that is known in this part of speech."""
        lowered = self.alphabet.lower(lemma)
        if lowered == lemma or (lemma.isupper() and lowered in self.habits.acronyms):
            return lemma
        for spelling in (lemma, lowered):
            if any(tag.pos == pos for tag in self.attested_tags(spelling)):
                return spelling
        return lemma

    def _recased(self, candidate: Candidate, lemma: str) -> Candidate:
        shouted = in_capitals(lemma) and candidate.form.islower()
        form = candidate.form
        form = self.alphabet.apply(Casing.UPPER, form) if shouted else self.alphabet.in_case_of(lemma, form)
        return replace(candidate, lemma=lemma, form=form)

    def look_up_form(self, form: str, guess: bool = True) -> list[Candidate]:
        """The analyses of a form, best first."""
        form = normalize(form)
        for source in ANALYZERS if guess else ANALYZERS[:-1]:
            paths = self.transducers[f"{source}-analyzer"].apply(list(form))
            if analyses := {path: analysis for path in paths if (analysis := self._split(path.output))}:
                return [
                    Candidate(*analyses[path], form, probability, path.cost, source)
                    for path, probability in _normalized(list(analyses), source)
                ]
        return []

    def look_up_analysis(self, analysis: str, guess: bool = True) -> list[Candidate]:
        """The forms of `cat+NOUN|Number=Plur`, best first, exactly as the transducers have them."""
        if not (parts := self._split(normalize(analysis))):
            return []
        lemma, tag = parts
        return self._generate(lemma, [tag], GENERATORS if guess else GENERATORS[:1]).get(tag, [])

    def _split(self, analysis: str) -> tuple[str, Tag] | None:
        """A lemma may hold a plus sign, and so may a tag, as in `N;IN+ESS`."""
        for index, letter in enumerate(analysis):
            if letter == "+" and index and (tag := self.tagset.find(analysis[index + 1 :])) is not None:
                return analysis[:index], tag
        return None

    def commonest_form(self, lemma: str) -> str:
        paths = self.transducers["commonest-form"].apply(list(normalize(lemma)))
        return paths[0].output if paths else lemma


def _base_forms(written: Mapping[Entry, int], alphabet: Alphabet) -> Counter[Entry]:
    """A spelling that no casing explains stays if it is the usual one (`McAfee`), and not if a slip (`ARe`)."""
    base: Counter[Entry] = Counter()
    for entry, count in written.items():
        base[entry._replace(form=alphabet.base_form(entry.lemma, entry.form))] += count
    for entry in list(base):
        plain = entry._replace(form=alphabet.in_case_of(entry.lemma, alphabet.lower(entry.form)))
        if base[plain] > base[entry]:
            base[plain] += base.pop(entry)
    return base


def _normalized(paths: Sequence[Path], source: str) -> list[tuple[Path, float]]:
    weights = [math.exp(paths[0].cost - path.cost) for path in paths]
    kept = [weight for weight in weights if source != "guesser" or weight >= LEAST_GUESS]
    total = sum(kept)
    return [(path, weight / total) for path, weight in zip(paths, kept, strict=False)]
