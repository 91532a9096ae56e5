"""Forms and analyses from transducers in tiers: the first tier that has an answer gives them all.

`lexicon` holds what the corpus showed. Then come the forms that a table or a grammar lists. `analogy`
lends a lemma's forms to tags that are spelled alike. `guesser` is a grammar's rules for any stem, or else
edit rules learned from the corpus.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain, product

from fstmorph.fst import Transducer
from fstmorph.fst.request import Request
from fstmorph.morphology.candidate import GUESSER, Candidate, ranked, shares_of
from fstmorph.morphology.grammar import Grammar
from fstmorph.morphology.induction import guesser, lexicon
from fstmorph.morphology.induction.entries import base_forms, entries_of, tags_of
from fstmorph.morphology.induction.lexicon import Entry, tag_symbol
from fstmorph.morphology.induction.paradigms import Paradigms
from fstmorph.morphology.induction.syncretism import Syncretism
from fstmorph.morphology.pairing import Pairing
from fstmorph.morphology.standalone import answers
from fstmorph.morphology.tiers import Tier
from fstmorph.runtime.caching import Memo
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import CaseHabits
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

GRAMMAR_COUNT = 0.9  # a grammar's word for a form weighs a little less than seeing it once
LEAST_GUESS = 0.01  # guesses under this share of the best one stay out of lattices and paradigms
CACHED_LEMMAS = 4096
COMPOUND_BREAK = re.compile("[ -]")
Cell = tuple[str, int]  # a lemma and a tag's number
Source = Callable[[Sequence[str]], Iterable[list[Candidate]]]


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
        self.tiers = {name: Tier(transducer, tagset) for name, transducer in transducers.items()}
        self.forms = Memo(self._likely_forms)
        self.entries = Memo(self._entries, CACHED_LEMMAS)
        self.listed_analyses = Memo(self._listed_analyses, CACHED_LEMMAS)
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
        return self.forms.all([(lemma, self.tagset.numbers[tag]) for tag in tags])

    def suited_tags(self, lemma: str, constraint: Tag) -> list[Tag]:
        """Those that meet the constraint and suit the lemma, in the tag set's order."""
        tags = [self.tagset.tags[number] for number in self.tagset.match(constraint).numbers]
        spellings = (lemma, self.alphabet.lower(lemma))
        known = next(
            filter(None, (find(own) for find in (self.attested_tags, self._listed_tags) for own in spellings)), ()
        )
        return self.paradigms.select(tags, known)

    def _likely_forms(self, cells: Sequence[Cell]) -> Iterator[list[Candidate]]:
        tags = self.tagset.tags
        spelled = [(self.spelling(normalize(lemma), tags[number].pos), number) for lemma, number in cells]
        found = self._generate(spelled)
        for (lemma, _), cell in zip(cells, spelled, strict=True):
            kept, lemma = _likely(found[cell]), normalize(lemma)
            yield kept if cell[0] == lemma else [form.in_case_of(lemma, self.alphabet) for form in kept]

    def _generate(self, cells: Sequence[Cell], guess: bool = True) -> dict[Cell, list[Candidate]]:
        found, tags = self._from_tier("lexicon", cells), self.tagset.tags
        if "blend-generator" in self.transducers:
            for cell, forms in self._from_tier("blend", list(found)).items():
                listed = _from_grammars(self.pairings, cell[0], tags[cell[1]])
                sources = {own.form: own.source for own in (*listed, *found[cell])}
                found[cell] = [replace(own, source=sources.get(own.form, "grammar")) for own in forms]
        proposed = {
            cell: forms
            for cell in (cells if self.pairings else ())
            if cell not in found and (forms := _from_grammars(self.pairings, cell[0], tags[cell[1]]))
        }
        found |= {cell: forms for cell, forms in proposed.items() if forms[0].source != GUESSER}
        if guess:
            found |= self._from_tier("analogy", [cell for cell in cells if cell not in found])
            found = proposed | found
            found |= self._from_tier(GUESSER, [cell for cell in cells if cell not in found])
        return found

    def _from_tier(self, source: str, cells: Sequence[Cell]) -> dict[Cell, list[Candidate]]:
        found = {}
        for (lemma, number), paths in self.tiers[f"{source}-generator"].forms(cells).items():
            if kept := [path for path in paths if path[0]]:
                tag, shares = self.tagset.tags[number], zip(kept, shares_of([cost for _, cost in kept]), strict=True)
                found[lemma, number] = [
                    Candidate(lemma, tag, form, share, cost, source) for (form, cost), share in shares
                ]
        return found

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

    def _entries(self, lemmas: Sequence[str]) -> Iterator[list[Entry]]:
        """What the lexicon has for exactly these spellings."""
        paradigms = zip(lemmas, self.tiers["lexicon-generator"].paradigms(lemmas), strict=True)
        return ([Entry(lemma, self.tagset.tags[number], form) for number, form in own] for lemma, own in paradigms)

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
        return self.look_up_forms([form], guess)[0]

    def look_up_forms(self, forms: Sequence[str], guess: bool = True) -> list[list[Candidate]]:
        """Each source gets the forms that those before it have no analysis of."""
        forms, found = list(map(normalize, forms)), dict[str, list[Candidate]]()
        sources: list[Source] = [partial(self._analyses, "lexicon"), self.listed_analyses.all]
        if guess:
            sources += [self._by_rules, partial(self._analyses, GUESSER)]
        for source in sources:
            if left := [form for form in forms if not found.get(form)]:
                found.update(zip(left, source(left), strict=True))
        return [found[form] for form in forms]

    def _by_rules(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        """By a grammar's rules, from a lemma that the corpus has in that part of speech."""
        lemmas = [
            dict.fromkeys(own.candidate.lemma for grammar in self.grammars for own in grammar.analyses(form))
            for form in forms
        ]
        distinct = list(dict.fromkeys(chain.from_iterable(lemmas)))
        entries = zip(distinct, self.entries.all(list(map(normalize, distinct))), strict=True)
        kinds = {lemma: {entry.tag.pos for entry in own} for lemma, own in entries}
        for form, own in zip(forms, lemmas, strict=True):
            pairs = (
                (lemma, tag) for lemma in own if kinds[lemma] for tag in self.usual_tags if tag.pos in kinds[lemma]
            )
            yield ranked(
                found for pair in pairs for found in _from_grammars(self.pairings, *pair) if found.form == form
            )

    @cached_property
    def usual_tags(self) -> tuple[Tag, ...]:
        """Those that many lemmas of an open class take."""
        paradigms = self.paradigms
        return tuple(
            tag for tag in self.tagset.tags if tag in paradigms.productive and tag.pos in paradigms.open_classes
        )

    def lists(self, lemma: str) -> bool:
        return bool(self.attested_tags(lemma) or self._listed_tags(lemma))

    def _analyses(self, source: str, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        tags = self.tagset.tags
        for form, found in zip(forms, self.tiers[f"{source}-analyzer"].analyses(forms), strict=True):
            yield [Candidate(lemma, tags[number], form, share, cost, source) for lemma, number, share, cost in found]

    def _listed_analyses(self, forms: Sequence[str]) -> Iterator[list[Candidate]]:
        listed = {form for grammar in self.grammars for form in grammar.maybe_listed(forms)}
        return (self._with_corpus_tags(form) if form in listed else [] for form in forms)

    def _with_corpus_tags(self, form: str) -> list[Candidate]:
        """The analyses that the grammars list, with the corpus's tags, or else as the grammar spells them."""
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
        cell = self._split(normalize(analysis))
        if cell and (found := self._generate([cell], False)):
            return found[cell]
        own = answers((reading for grammar in self.grammars for reading in grammar.forms(analysis)), guess)
        return own or (self._generate([cell]).get(cell, []) if cell and guess else [])

    def _split(self, analysis: str) -> Cell | None:
        """A lemma may hold a plus sign, and so may a tag, as in `N;IN+ESS`."""
        for index, letter in enumerate(analysis):
            if letter == "+" and index and (tag := self.tagset.find(analysis[index + 1 :])) is not None:
                return analysis[:index], self.tagset.numbers[tag]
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
    if forms[-1].probability >= least:
        return forms
    return ranked(own for own in forms if own.probability >= least or own.source != GUESSER)
