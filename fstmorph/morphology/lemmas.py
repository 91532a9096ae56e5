"""What the analyzers propose for a word in a sentence: its tags, and for each tag its lemmas.

Analysis asks three things in turn. `proposals` gives the tags that a word may have. `support` tells the scorer what
the transducers know of a tag beyond the corpus: `sang` is no present tense, because `sing` spells that otherwise.
`lemmas` gives the lemmas once a tag is chosen.

A scorer that has read much text needs no advice. It may give a word any tag, and only a contradicted one loses.

A grammar with no guesser is taken to be a whole analyzer. A word that it knows has only its readings, and what the
corpus attests.

Every step takes many words, so that each transducer is called once for all of them. Tags are numbers here.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.morphology.analyzers.correspondence import Analyzed
from fstmorph.morphology.candidate import GUESSER, shares_of
from fstmorph.morphology.learned import LearnedMorphology
from fstmorph.morphology.lemma_evidence import NOT_IN_TAGSET, LemmaEvidence, Listed, Trial, guessed_lemmas, is_word
from fstmorph.morphology.lemma_ranking import Lemma, LemmaRanker, TaggedWord
from fstmorph.morphology.tiers import Analysis
from fstmorph.runtime.caching import CACHED_WORDS, Memo
from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.unicode import CORPUS_APOSTROPHES
from fstmorph.text.features import POS, has_value
from fstmorph.text.sentence import Word

# The log odds that the transducers add to a tag that the corpus didn't show with the word. These are judgements.
LISTED_BY_GRAMMAR = 5.0  # a grammar lists the word with it, which the scorer can't know
FORM_OF_SEEN_LEMMA = 1.5  # with it, an unlisted word is a form of a seen lemma
CONTRADICTED = -2.5  # a listed word's lemmas all spell it otherwise

PICTURE = "So"  # Unicode's category of emoji, and of signs such as ™
LONGEST_CLITIC = 2  # in letters, as in `'ll`, `n't` and `qu'`
KEPT_READINGS = 3  # an unseen word keeps so many tags of its readings, however the scorer weighs them
READING_WEIGHT = 0.5  # of a tag's log share among an analyzer's readings; a judgement

CACHED_TAG_SETS = CACHED_WORDS // 8  # a bound on memory


class Choice(NamedTuple):
    """A word with one of its tags."""

    form: str
    tag: int
    is_capitalized_first: bool  # it starts its sentence, with a capital


class Proposals(NamedTuple):
    """The tags that a word may have, whatever its context."""

    word: Word
    listed: Ints  # the tags that the lexicon or a grammar has for it
    allowed: Ints  # the tags that the scorer chooses among
    is_seen: bool  # in the corpus, and not only in a grammar
    most_support: float  # an upper bound on `Lemmatizer.support` for any of its tags
    analyses: Sequence[Sequence[Listed]]  # for each of its spellings that has any
    analyzed: Analyzed | None = None  # its readings, if an analyzer knows it


class Lemmatizer:
    """Three caches of answers about words. Ask each about many at once, with `all`.

    Attributes:
        proposals: From a form to its `Proposals`.
        support: From a form and a tag to the log odds that the transducers add to the scorer's.
        lemmas: From a `Choice` to its lemmas, best first.
    """

    def __init__(self, morphology: LearnedMorphology, advises: bool = True) -> None:
        self._morphology = morphology
        self._advises = advises
        self._every_tag = np.arange(len(morphology.tagset))
        self._open_classes = morphology.paradigms.open_classes
        self._evidence = LemmaEvidence(morphology)
        self._ranker = LemmaRanker(morphology, self._evidence)
        # Many words have the same tags, and so share one array.
        self._as_array = lru_cache(CACHED_TAG_SETS)(_sorted_array)
        self._allowed_tags = cache(self._find_allowed_tags)
        self._tags_of_kind = cache(self._find_tags_of_kind)
        self.proposals = Memo(self._propose)
        self.support = Memo(self._find_support)
        self.lemmas = Memo(self._find_lemmas)

    def _propose(self, forms: Sequence[str]) -> Iterator[Proposals]:
        analyzed_by_form = self._morphology.analyzed.all(forms)
        read = [form for form, analyzed in zip(forms, analyzed_by_form, strict=True) if analyzed]
        attested = iter(self._listed_analyses(read, asks_grammars=False))
        others = self._open_proposals([form for form, one in zip(forms, analyzed_by_form, strict=True) if not one])
        for form, analyzed in zip(forms, analyzed_by_form, strict=True):
            yield self._proposals_of_readings(form, analyzed, next(attested)) if analyzed else next(others)

    def _proposals_of_readings(self, form: str, analyzed: Analyzed, attested: list[list[Listed]]) -> Proposals:
        """Return the tags of a word's readings, and the corpus's. With a capital, it may also be a name."""
        tags = _tags_in(attested).union(analyzed.tags.tolist())
        if form[0].isupper() and not any(option.is_as_written for option in analyzed.options):
            tags |= self._tags_of_kind("propn")
        listed = _tags_in(attested) or frozenset(analyzed.tags[:KEPT_READINGS].tolist())
        allowed = _sorted_array(tags)
        return Proposals(Word(form), self._as_array(listed), allowed, bool(attested), 0.0, attested, analyzed)

    def _find_tags_of_kind(self, part_of_speech: str) -> frozenset[int]:
        tags = self._morphology.tagset.tags
        return frozenset(number for number, tag in enumerate(tags) if has_value(tag, POS, part_of_speech))

    def _tags_by_shape(self, form: str) -> frozenset[int]:
        """Return the tags of an emoji or of a user's `@name`, or none for any other word.

        Few corpora have these, so the scorer would go by their place, and take a final emoji for punctuation.
        """
        if unicodedata.category(form[0]) == PICTURE:
            return self._tags_of_kind("sym")
        return self._tags_of_kind("propn") if form[0] == "@" and form[1:2].isalpha() else frozenset()

    def _open_proposals(self, forms: Sequence[str]) -> Iterator[Proposals]:
        """Yield each form's proposals, from its listed analyses. The guesser is asked only where those give no tag."""
        analyses_by_form = self._listed_analyses(forms)
        tags_by_form = [_tags_in(analyses) for analyses in analyses_by_form]
        unlisted = [form for form, tags in zip(forms, tags_by_form, strict=True) if not tags]
        guesses_by_form = self._guesses(unlisted)
        seen_pos = self._evidence.seen_pos(guessed_lemmas(chain.from_iterable(guesses_by_form.values())))

        for form, analyses, tags in zip(forms, analyses_by_form, tags_by_form, strict=True):
            guesses = guesses_by_form.get(form, [])
            is_seen = any(of_spelling[0].source == "lexicon" for of_spelling in analyses)
            if analyses:
                most_support = LISTED_BY_GRAMMAR if self._advises and not is_seen else 0.0
            elif any(lemma in seen_pos for lemma in guessed_lemmas(guesses)):
                most_support = FORM_OF_SEEN_LEMMA
            else:
                most_support = 0.0
            by_shape = frozenset() if tags else self._tags_by_shape(form)
            if by_shape:
                allowed = self._as_array(by_shape)
            elif self._advises:
                allowed = self._allowed_tags(self._possible_pos(form, tags, guesses))
            else:
                allowed = self._every_tag
            yield Proposals(Word(form), self._as_array(tags), allowed, is_seen, most_support, analyses)

    def _listed_analyses(self, forms: Sequence[str], asks_grammars: bool = True) -> list[list[list[Listed]]]:
        """Return for each form the analyses of each of its spellings: the lexicon's, or else the grammars'."""
        spellings_by_form = [self._evidence.spellings(form) if is_word(form) else [] for form in forms]
        distinct = list(dict.fromkeys(chain.from_iterable(spellings_by_form)))
        listed = self._evidence.from_lexicon(distinct)
        if asks_grammars:
            listed |= self._evidence.from_grammars([spelling for spelling in distinct if spelling not in listed])
        return [[listed[spelling] for spelling in spellings if spelling in listed] for spellings in spellings_by_form]

    def _guesses(self, forms: Sequence[str]) -> dict[str, list[Analysis]]:
        """Return the guesses on which advice about unlisted words rests."""
        return dict(zip(forms, self._evidence.guesses.all(forms), strict=True)) if self._advises else {}

    def _possible_pos(self, form: str, listed_tags: frozenset[int], guesses: Sequence[Analysis]) -> frozenset[str]:
        """Return the parts of speech of the word's listed tags, or else of its guesses."""
        pos_by_tag = self._evidence.pos_by_tag
        if not any(map(str.isalpha, form)):  # the guesser can't know what kind an unseen sign is
            return frozenset(pos_by_tag)
        if listed_tags:
            return frozenset([pos_by_tag[tag] for tag in listed_tags])
        return frozenset([pos_by_tag[tag] for _, tag, _, _ in guesses])

    def _find_allowed_tags(self, parts_of_speech: frozenset[str]) -> Ints:
        """Return the tags of these parts of speech and of the open classes, any of which a word may take."""
        return np.flatnonzero(np.isin(self._evidence.pos_by_tag, list(parts_of_speech | self._open_classes)))

    def _find_support(self, tagged_forms: Sequence[tuple[str, int]]) -> Iterator[float]:
        """Yield the log odds that the transducers add to the scorer's, for each form and tag."""
        proposals_by_form = self.proposals.all([form for form, _ in tagged_forms])
        unread = [pair for pair, one in zip(tagged_forms, proposals_by_form, strict=True) if not one.analyzed]
        of_unread = self._support_by_trials(unread)
        for (_, tag), proposals in zip(tagged_forms, proposals_by_form, strict=True):
            if not proposals.analyzed:
                yield next(of_unread)
            elif proposals.is_seen and _lists_tag(proposals, tag):
                yield 0.0
            else:
                yield READING_WEIGHT * proposals.analyzed.log_odds(tag)

    def _support_by_trials(self, tagged_forms: Sequence[tuple[str, int]]) -> Iterator[float]:
        proposals_by_form = self.proposals.all([form for form, _ in tagged_forms])
        unlisted_forms = [proposals.word.form for proposals in proposals_by_form if not proposals.analyses]
        guesses_by_form = self._guesses(unlisted_forms)
        lemmas = guessed_lemmas(chain.from_iterable(guesses_by_form.values()))
        for proposals in proposals_by_form:
            lemmas += [analysis.lemma for analysis in chain.from_iterable(proposals.analyses)]
        seen_pos = self._evidence.seen_pos(lemmas)

        trials_by_form = [
            self._trials(proposals, tag, guesses_by_form.get(form, []), seen_pos)
            for (form, tag), proposals in zip(tagged_forms, proposals_by_form, strict=True)
        ]
        passed = self._evidence.round_trips(list(chain.from_iterable(trials_by_form)))
        for (_, tag), proposals, trials in zip(tagged_forms, proposals_by_form, trials_by_form, strict=True):
            is_spelled = not passed.isdisjoint(trials)
            if _lists_tag(proposals, tag):
                yield proposals.most_support
            elif proposals.analyses:
                yield CONTRADICTED if trials and not is_spelled else 0.0
            else:
                yield FORM_OF_SEEN_LEMMA if is_spelled else 0.0

    def _trials(
        self, proposals: Proposals, tag: int, guesses: Sequence[Analysis], seen_pos: Mapping[str, set[str]]
    ) -> list[Trial]:
        """Return a trial for each of the word's lemmas that has the tag's part of speech. A listed tag needs none."""
        if _lists_tag(proposals, tag):
            return []
        pos = self._evidence.pos_by_tag[tag]
        lemmas = {lemma for lemma in guessed_lemmas(guesses) if pos in seen_pos.get(lemma, ())}
        for analysis in chain.from_iterable(proposals.analyses):
            if analysis.pos == pos or pos in seen_pos.get(analysis.lemma, ()):
                lemmas.add(analysis.lemma)
        return [Trial(proposals.word.form, tag, lemma) for lemma in lemmas]

    def _find_lemmas(self, choices: Sequence[Choice]) -> list[list[Lemma]]:
        """Return for each choice the lemmas listed with its tag. Failing that, all that any analyzer gives, ranked."""
        proposals_by_choice = self.proposals.all([form for form, _, _ in choices])
        words = [
            TaggedWord(form, tag, is_first, proposals.analyses)
            for (form, tag, is_first), proposals in zip(choices, proposals_by_choice, strict=True)
        ]
        answers = [
            _lemmas_listed_with(word.tag, word.analyses) or self._lemmas_of_readings(word.tag, proposals)
            for word, proposals in zip(words, proposals_by_choice, strict=True)
        ]
        for fall_back in (self._lemmas_from_grammars, self._lemmas_of_clitics, self._ranker.rank):
            unanswered = [index for index, lemmas in enumerate(answers) if not lemmas]
            for index, lemmas in zip(unanswered, fall_back([words[index] for index in unanswered]), strict=True):
                answers[index] = lemmas
        return answers

    def _lemmas_of_readings(self, number: int, proposals: Proposals) -> list[Lemma]:
        """Return an analyzer's lemmas for a tag, unless the word is taken for a name or the corpus has another."""
        analyzed, correspondence = proposals.analyzed, self._morphology.correspondence
        if not (analyzed and correspondence) or number not in analyzed.tags:
            return []
        tag = self._morphology.tagset.tags[number]
        if any(analysis.pos == tag.pos for analysis in chain.from_iterable(proposals.analyses)):
            return []
        return [
            Lemma(
                option.lemma,
                share,
                GUESSER if option.sense.is_guess else "grammar",
                None if option.sense.is_chain else correspondence.completed(tag, option.own_symbols),
            )
            for option, share in analyzed.lemmas(number)
        ]

    def _lemmas_from_grammars(self, words: Sequence[TaggedWord]) -> list[list[Lemma]]:
        """Return the lemmas that a grammar lists with each word's tag, even for a spelling that the lexicon has."""
        bases_by_word = [self._evidence.bases(word.form) if is_word(word.form) else [] for word in words]
        listed = self._evidence.from_grammars(list(chain.from_iterable(bases_by_word)))
        return [
            _lemmas_listed_with(word.tag, [listed.get(base, ()) for base in bases])
            for word, bases in zip(words, bases_by_word, strict=True)
        ]

    def _lemmas_of_clitics(self, words: Sequence[TaggedWord]) -> list[list[Lemma]]:
        """Return the lemmas that the corpus has for each word with its apostrophe put back, as for `ve` in `ive`."""
        spellings_by_word = [_with_an_apostrophe(word.form.lower()) for word in words]
        listed = self._evidence.from_lexicon(list(chain.from_iterable(spellings_by_word)))
        return [
            _lemmas_listed_with(word.tag, [listed.get(spelling, ()) for spelling in spellings])
            for word, spellings in zip(words, spellings_by_word, strict=True)
        ]


def _with_an_apostrophe(form: str) -> list[str]:
    """Return each spelling of a clitic that may have lost an apostrophe, and none of a longer word."""
    if len(form) > LONGEST_CLITIC or not form.isalpha():
        return []
    return [f"{form[:cut]}{mark}{form[cut:]}" for cut in range(len(form) + 1) for mark in CORPUS_APOSTROPHES]


def _sorted_array(numbers: frozenset[int]) -> Ints:
    return np.array(sorted(numbers), np.int64)


def _tags_in(analyses_by_spelling: Iterable[Sequence[Listed]]) -> frozenset[int]:
    analyses = chain.from_iterable(analyses_by_spelling)
    return frozenset([analysis.tag for analysis in analyses if analysis.tag != NOT_IN_TAGSET])


def _lists_tag(proposals: Proposals, tag: int) -> bool:
    return tag in proposals.listed.tolist()


def _lemmas_listed_with(tag: int, analyses_by_spelling: Iterable[Sequence[Listed]]) -> list[Lemma]:
    """Return the lemmas that the first spelling with this tag has for it, best first."""
    for analyses in analyses_by_spelling:
        with_tag = [analysis for analysis in analyses if analysis.tag == tag]
        if with_tag:
            shares = shares_of([analysis.cost for analysis in with_tag])
            return [
                Lemma(analysis.lemma, share, analysis.source) for analysis, share in zip(with_tag, shares, strict=True)
            ]
    return []
