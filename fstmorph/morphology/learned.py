"""Forms and analyses from transducers in tiers: the first tier that has an answer gives them all.

`lexicon` holds what the corpus showed. Then come the forms that a table or a grammar lists. `analogy`
lends a lemma's forms to tags that are spelled alike. `guesser` is a grammar's rules for any stem, or else
edit rules learned from the corpus.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import product

from fstmorph.casing import CaseHabits
from fstmorph.fst import Path, Transducer
from fstmorph.fst.request import Request
from fstmorph.induction import guesser, lexicon
from fstmorph.induction.entries import base_forms, entries_of, tags_of
from fstmorph.induction.lexicon import Entry, tag_symbol
from fstmorph.induction.paradigms import Paradigms
from fstmorph.induction.syncretism import Syncretism
from fstmorph.morphology.candidate import GUESSER, Candidate, ranked
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.standalone import answers
from fstmorph.sentence import Sentence, normalize
from fstmorph.tags import Tag
from fstmorph.tagset import Tagset

GRAMMAR_COUNT = 0.9  # a grammar's word for a form weighs a little less than seeing it once
LEAST_GUESS = 0.01  # guesses under this share of the best one stay out of lattices and paradigms
CACHED_LEMMAS = 4096
COMPOUND_BREAK = re.compile("[ -]")


class Morphology:
    def __init__(
        self,
        transducers: Mapping[str, Transducer],
        tagset: Tagset,
        paradigms: Paradigms,
        habits: CaseHabits,
        pairings: Sequence[Pairing] = (),
    ) -> None:
        self.transducers = dict(transducers)
        self.pairings = tuple(pairings)
        self.grammars = tuple(pairing.grammar for pairing in pairings)
        self.tagset = tagset
        self.paradigms = paradigms
        self.habits = habits
        self.alphabet = habits.alphabet
        self._tags = {tag_symbol(tag): tag for tag in tagset.tags}
        self._tag_symbols = frozenset(self._tags)
        self._generated = lru_cache(CACHED_LEMMAS)(self._nothing_generated)
        self._listed_tags = lru_cache(CACHED_LEMMAS)(self._find_listed_tags)
        self.attested_tags = lru_cache(CACHED_LEMMAS)(self._attested_tags)

    @staticmethod
    def learn(
        sentences: Sequence[Sentence], grammars: Sequence[Grammar] = (), tags: Sequence[Tag] = ()
    ) -> "Morphology":
        """`tags` fixes the tag set, which must hold the sentences' own."""
        habits = CaseHabits.learn(sentences)
        tags = tags or tags_of(sentences)
        written = entries_of(sentences, tags)
        base = base_forms(written, habits.alphabet)
        syncretism = Syncretism.learn(base, tags)
        tagset = Tagset(tags, syncretism.feature_weights)
        pairings = [Pairing.learn(grammar, tagset, base) for grammar in grammars]
        transducers = {
            "lexicon-generator": lexicon.generator(base),
            "analogy-generator": lexicon.generator(_undisputed(syncretism.analogies(base), base, pairings)),
            "guesser-generator": guesser.generator(base, syncretism.neighbours),
            "lexicon-analyzer": lexicon.analyzer(base | written),
            "guesser-analyzer": guesser.analyzer(base),
            "commonest-form": lexicon.commonest_forms(written),
        }
        if blended := _blended(base, pairings):
            transducers["blend-generator"] = lexicon.generator(blended)
        return Morphology(transducers, tagset, Paradigms.learn(base), habits, pairings)

    def generate(self, lemma: str, tags: Collection[Tag]) -> list[list[Candidate]]:
        """For each of these tags of the tag set, the lemma's forms, best first. There is always one."""
        lemma = normalize(lemma)
        known = self._generated(lemma)
        by_spelling: defaultdict[str, list[Tag]] = defaultdict(list)
        for tag in tags:
            if tag not in known:
                by_spelling[self.spelling(lemma, tag.pos)].append(tag)
        for spelling, missing in by_spelling.items():
            for tag, forms in self._generate(spelling, missing).items():
                kept = _likely(forms)
                known[tag] = kept if spelling == lemma else [form.in_case_of(lemma, self.alphabet) for form in kept]
        return [known[tag] for tag in tags]

    def suited_tags(self, lemma: str, constraint: Tag) -> list[Tag]:
        """Those that meet the constraint and suit the lemma, in the tag set's order."""
        tags = [self.tagset.tags[number] for number in self.tagset.match(constraint).numbers]
        spellings = (lemma, self.alphabet.lower(lemma))
        known = next(
            filter(None, (find(own) for find in (self.attested_tags, self._listed_tags) for own in spellings)), ()
        )
        return self.paradigms.select(tags, known)

    def _nothing_generated(self, lemma: str) -> dict[Tag, list[Candidate]]:
        return {}

    def _generate(self, lemma: str, tags: Iterable[Tag], guess: bool = True) -> dict[Tag, list[Candidate]]:
        asked = [self.tagset.tags[self.tagset.numbers[tag]] for tag in tags]
        found = self._from_transducer("lexicon", lemma, asked)
        if "blend-generator" in self.transducers:
            for tag, forms in self._from_transducer("blend", lemma, found).items():
                sources = {own.form: own.source for own in (*_from_grammars(self.pairings, lemma, tag), *found[tag])}
                found[tag] = [replace(own, source=sources.get(own.form, "grammar")) for own in forms]
        proposed = {
            tag: forms for tag in asked if tag not in found and (forms := _from_grammars(self.pairings, lemma, tag))
        }
        found |= {tag: forms for tag, forms in proposed.items() if forms[0].source != GUESSER}
        if guess:
            found |= self._from_transducer("analogy", lemma, [tag for tag in asked if tag not in found])
            found = proposed | found
            found |= self._from_transducer(GUESSER, lemma, [tag for tag in asked if tag not in found])
        return found

    def _from_transducer(self, source: str, lemma: str, tags: Collection[Tag]) -> dict[Tag, list[Candidate]]:
        by_tag: defaultdict[Tag, list[Path]] = defaultdict(list)
        for path in self.transducers[f"{source}-generator"].expand(lemma, map(tag_symbol, tags)) if tags else ():
            if path.output:
                by_tag[self._tags[path.free]].append(path)
        return {
            tag: ranked(Candidate(lemma, tag, path.output, 1.0, path.cost, source) for path in paths)
            for tag, paths in by_tag.items()
        }

    def _find_listed_tags(self, lemma: str) -> tuple[Tag, ...]:
        """The usual tags for which a grammar lists a form of the lemma."""
        paradigms = (grammar.paradigm(lemma).readings for grammar in self.grammars)
        if all(own.candidate.source == GUESSER for readings in paradigms for own in readings):
            return ()
        forms = (_from_grammars(self.pairings, lemma, tag) for tag in self.tagset.tags)
        listed = [own[0].tag for own in forms if own and own[0].source != GUESSER]
        return tuple([tag for tag in listed if tag in self.usual_tags] or listed)

    def head_of(self, lemma: str) -> str:
        """The first part of a compound that a grammar inflects: `sister` in `sister-in-law`. Else the lemma."""
        parts = COMPOUND_BREAK.split(lemma)
        readings = (own for grammar in self.grammars if len(parts) > 1 for own in grammar.paradigm(lemma).readings)
        forms = [form for own in readings if len(form := COMPOUND_BREAK.split(own.candidate.form)) == len(parts)]
        return next(
            (part for index, part in enumerate(parts) if part and any(form[index] != part for form in forms)), lemma
        )

    def _attested_tags(self, lemma: str) -> tuple[Tag, ...]:
        return tuple(dict.fromkeys(entry.tag for entry in self.entries(normalize(lemma))))

    def entries(self, lemma: str) -> list[Entry]:
        """What the lexicon has for exactly this spelling of the lemma."""
        paths = self.transducers["lexicon-generator"].expand(lemma, self._tag_symbols)
        return [Entry(lemma, self._tags[path.free], path.output) for path in paths]

    def has_form(self, form: str) -> bool:
        return bool(self.transducers["lexicon-analyzer"].apply(list(form)))

    def has_rule(self, lemma: str, tag: Tag) -> bool:
        """Whether a grammar has a form for these, if only by a guess."""
        return bool(self.pairings and _from_grammars(self.pairings, self.spelling(normalize(lemma), tag.pos), tag))

    def spelling(self, lemma: str, pos: str) -> str:
        """`city` for `City`, if only that is known in this part of speech."""
        lowered = self.alphabet.lower(lemma)
        if lowered == lemma or (lemma.isupper() and lowered in self.habits.acronyms):
            return lemma
        for find, spelling in product((self.attested_tags, self._listed_tags), (lemma, lowered)):
            if any(tag.pos == pos for tag in find(spelling)):
                return spelling
        return lemma

    def look_up_form(self, form: str, guess: bool = True) -> list[Candidate]:
        """The analyses of a form, best first."""
        form = normalize(form)
        found = self._analyses("lexicon", form) or self.listed_analyses(form)
        return found or (self.guess_analyses(form) if guess else [])

    def guess_analyses(self, form: str) -> list[Candidate]:
        """By a grammar's rules from a lemma that the corpus has in that part of speech, or else by the guesser."""
        form = normalize(form)
        lemmas = dict.fromkeys(own.candidate.lemma for grammar in self.grammars for own in grammar.analyses(form))
        kinds = {lemma: {tag.pos for tag in self.attested_tags(lemma)} for lemma in lemmas}
        pairs = ((lemma, tag) for lemma in lemmas for tag in self.usual_tags if tag.pos in kinds[lemma])
        forms = (found for pair in pairs for found in _from_grammars(self.pairings, *pair))
        return ranked(found for found in forms if found.form == form) or self.learned_guesses(form)

    def learned_guesses(self, form: str) -> list[Candidate]:
        return self._analyses(GUESSER, form)

    @cached_property
    def usual_tags(self) -> tuple[Tag, ...]:
        """Those that many lemmas of an open class take."""
        paradigms = self.paradigms
        return tuple(
            tag for tag in self.tagset.tags if tag in paradigms.productive and tag.pos in paradigms.open_classes
        )

    def lists(self, lemma: str) -> bool:
        return bool(self.attested_tags(lemma) or self._listed_tags(lemma))

    def _analyses(self, source: str, form: str) -> list[Candidate]:
        paths = self.transducers[f"{source}-analyzer"].apply(list(form))
        return ranked(
            Candidate(*own, form, 1.0, path.cost, source) for path in paths if (own := self._split(path.output))
        )

    def listed_analyses(self, form: str) -> list[Candidate]:
        """With the corpus's tags, or else as the grammar spells them."""
        own = answers((reading for grammar in self.grammars for reading in grammar.analyses(form)), guess=False)
        lemmas = dict.fromkeys(normalize(found.lemma) for found in own)
        forms = (
            found
            for lemma in lemmas
            for tag in self._listed_tags(lemma)
            for found in _from_grammars(self.pairings, lemma, tag)
        )
        return ranked(found for found in forms if found.form == form) or own

    def look_up_analysis(self, analysis: str, guess: bool = True) -> list[Candidate]:
        """The forms of `cat+NOUN|Number=Plur`, or of an analysis in a grammar's own symbols, best first."""
        if (parts := self._split(normalize(analysis))) and (found := self._generate(parts[0], [parts[1]], False)):
            return found[parts[1]]
        own = answers((reading for grammar in self.grammars for reading in grammar.forms(analysis)), guess)
        return own or (self._generate(parts[0], [parts[1]]).get(parts[1], []) if parts and guess else [])

    def _split(self, analysis: str) -> tuple[str, Tag] | None:
        """A lemma may hold a plus sign, and so may a tag, as in `N;IN+ESS`."""
        for index, letter in enumerate(analysis):
            if letter == "+" and index and (tag := self.tagset.find(analysis[index + 1 :])) is not None:
                return analysis[:index], tag
        return None

    def lemmas_with(self, tag: Tag) -> list[str]:
        """The corpus's lemmas that have this tag, the surest first. For closed classes: it reads the whole lexicon."""
        analyzer = self.transducers["lexicon-generator"]
        free = analyzer.symbols.mask([*analyzer.symbols.characters, tag_symbol(tag)])
        paths = analyzer.search(Request(analyzer.symbols.encode(""), free)).paths
        lemmas = Counter(path.free.removesuffix(tag_symbol(tag)) for path in paths)
        return sorted(lemmas, key=lambda lemma: (-len(self.attested_tags(lemma)), -lemmas[lemma]))

    def commonest_form(self, lemma: str) -> str:
        paths = self.transducers["commonest-form"].apply(list(normalize(lemma)))
        return paths[0].output if paths else lemma


def _from_grammars(pairings: Sequence[Pairing], lemma: str, tag: Tag) -> list[Candidate]:
    """The forms of the first grammar that lists any, or else the first one's guesses."""
    proposals = [forms for pairing in pairings if (forms := pairing.forms(lemma, tag))]
    return min(proposals, key=lambda forms: forms[0].source == GUESSER, default=[])


def _blended(base: Mapping[Entry, int], pairings: Sequence[Pairing]) -> dict[Entry, float]:
    """Counts for the lemmas and tags where a grammar lists a form that the corpus lacks, such as `dreamt`."""
    cells: defaultdict[tuple[str, Tag], dict[Entry, float]] = defaultdict(dict)
    for entry, count in base.items() if pairings else ():
        cells[entry.lemma, entry.tag][entry] = count
    blended: dict[Entry, float] = {}
    for (lemma, tag), counts in cells.items():
        listed = {
            Entry(lemma, tag, own.form): own.probability
            for own in _from_grammars(pairings, lemma, tag)
            if own.source != GUESSER
        }
        if listed.keys() - counts.keys():
            blended |= counts | {
                entry: counts.get(entry, 0) + GRAMMAR_COUNT * share for entry, share in listed.items() if share
            }
    return blended


def _undisputed(
    analogies: Mapping[Entry, float], base: Mapping[Entry, int], pairings: Sequence[Pairing]
) -> dict[Entry, float]:
    """An analogy yields to a grammar's other form, unless the corpus shows that the grammar has the lemma wrong."""

    def differs(entry: Entry) -> bool:
        forms = _from_grammars(pairings, entry.lemma, entry.tag)
        return bool(forms) and all(own.form != entry.form for own in forms)

    mistaken = {entry.lemma for entry in sorted(base, key=lambda entry: entry.lemma) if differs(entry)}
    by_lemma = sorted(analogies.items(), key=lambda pair: pair[0].lemma) if pairings else analogies.items()
    return {entry: count for entry, count in by_lemma if entry.lemma in mistaken or not differs(entry)}


def _likely(forms: list[Candidate]) -> list[Candidate]:
    least = LEAST_GUESS * forms[0].probability
    return ranked(own for own in forms if own.probability >= least or own.source != GUESSER)
