"""New sentences from a treebank's own phrases, in which nearness doesn't stand in for agreement.

From `Prices rose sharply`, `The key is lost` and `a list of the doors`, it may make `The key of the doors is lost`.
It prunes a clause, swaps its subject for another that the verb would agree with, hangs a phrase or a relative clause
from elsewhere on that, and sometimes adds a second predicate. The results are nonsense, and grammatical.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from random import Random
from typing import Generic, TypeVar

from fstmorph.context.agreement.controllers import is_consistent
from fstmorph.text.casing import CaseHabits, Casing, first_word
from fstmorph.text.features import POS, features_of, has_value
from fstmorph.text.sentence import ROOT, Sentence, Word
from fstmorph.training.supplement.clauses import Clause, Demand, agreeing_values, clause_of
from fstmorph.training.supplement.phrases import Phrase, phrase_of

LEAST_CLAUSES = 100  # a treebank with fewer isn't recombined; a judgement
LONGEST_PHRASE = 12  # in words, of one that is moved

# Relations of Universal Dependencies. The first kind is always pruned, and the second at random.
ASIDES = ("advcl", "appos", "discourse", "dislocated", "list", "orphan", "parataxis", "reparandum", "vocative")
ADJUNCTS = ("acl", "nmod", "obl")
NOUNS = ("noun", "propn")
NOUN_FEATURES = frozenset({"number", "gender", "case", "animacy", "nounclass"})

# How often each thing is done. These are judgements.
DRAWS_FOR_A_NOUN = 3  # of a clause, to find one whose subject may be a noun; `I` and `you` take no modifiers
FRAGMENT_SHARE = 0.1  # of the sentences are a noun phrase alone
PRUNED_SHARE = 0.5  # of the adjuncts
SWAPPED_SHARE = 0.5  # of the objects, and of the subjects of inner clauses
MODIFIED_SHARE = 0.65  # of the nouns that are subjects get a modifier
TWICE_MODIFIED_SHARE = 0.2  # of those get another
SECOND_PREDICATE_SHARE = 0.15

_Item = TypeVar("_Item")


class _Pool(Generic[_Item]):
    """Items of several kinds to draw from. A kind's chance is the square root of its size, which favours rare ones."""

    def __init__(self) -> None:
        self._by_kind: defaultdict[Hashable, list[_Item]] = defaultdict(list)

    def __len__(self) -> int:
        return sum(map(len, self._by_kind.values()))

    def add(self, item: _Item, kind: Hashable = None) -> None:
        self._by_kind[kind].append(item)

    def draw(self, random: Random) -> _Item:
        kinds = list(self._by_kind.values())
        [items] = random.choices(kinds, [math.sqrt(len(items)) for items in kinds])
        return random.choice(items)


class Recombiner:
    """Holds a treebank's phrases by where they may stand, and makes sentences of them."""

    def __init__(self, sentences: Sequence[Sentence], habits: CaseHabits) -> None:
        self._alphabet = habits.alphabet
        nouns = [word for sentence in sentences for word in sentence if has_value(word.tag, POS, "noun")]
        nouns_have_case = 2 * sum("case" in features_of(noun.tag) for noun in nouns) > len(nouns)
        self._nouns_have_case = nouns_have_case
        self._clause_of = cache(lambda phrase: clause_of(phrase, nouns_have_case))

        self._main_clauses: _Pool[Clause] = _Pool()
        self._predicates: defaultdict[Demand, _Pool[Phrase]] = defaultdict(_Pool)  # clauses less their first subject
        self._subjects: defaultdict[Demand, _Pool[Phrase]] = defaultdict(_Pool)
        self._met_by_nouns: set[Demand] = set()
        self._nouns: defaultdict[Hashable, _Pool[Phrase]] = defaultdict(_Pool)  # by `_place_of`
        self._modifiers: defaultdict[Hashable, _Pool[tuple[Phrase, bool]]] = defaultdict(_Pool)  # and if on the left
        self._fragments: _Pool[Phrase] = _Pool()
        self._conjunctions: Counter[Word] = Counter()  # those that join verbs
        self._joint_subjects: defaultdict[str, list[Clause]] = defaultdict(list)  # by their conjunction
        for sentence in sentences:
            # Where words conflict, the writer has slipped or the tree is wrong, and that mustn't be spread.
            if is_consistent(sentence.words) and (tree := phrase_of(_uncapitalized(sentence, habits))):
                self._collect(tree)
        for clauses in self._joint_subjects.values():
            # Joint subjects have no number of their own, so a slip shows only in being unusual.
            [(usual, _)] = Counter(map(_number_of, clauses)).most_common(1)
            for clause in clauses:
                if _number_of(clause) == usual:
                    self._add_subject(clause)

    @staticmethod
    def of(sentences: Sequence[Sentence], habits: CaseHabits) -> "Recombiner | None":
        """Return a recombiner, or None if the corpus has too few trees with verbs that agree."""
        recombiner = Recombiner(sentences, habits)
        return recombiner if len(recombiner._main_clauses) >= LEAST_CLAUSES else None

    def sentences(self, word_count: int, seed: int) -> list[Sentence]:
        """Make sentences until they have this many words."""
        random = Random(seed)
        sentences = []
        while word_count > 0:
            is_fragment = len(self._fragments) > 0 and random.random() < FRAGMENT_SHARE
            words = self._fragments.draw(random).attached() if is_fragment else self._new_clause(random)
            sentences.append(Sentence(tuple(words)))
            word_count -= len(words)
        return sentences

    # Taking the treebank apart.

    def _collect(self, tree: Phrase) -> None:
        if main := self._clause_of(tree):
            main = main._replace(phrase=tree.without("conj", "cc", *ASIDES))
            if _is_plain(main.phrase.with_child(main.subject, None).words()[:-1], longest=2 * LONGEST_PHRASE):
                self._main_clauses.add(main, kind=main.demand.verb)
                if tree.left[:1] == (main.subject,):
                    self._predicates[main.demand].add(main.phrase.with_child(main.subject, None).without("punct"))
        for phrase in tree.phrases():
            if (clause := self._clause_of(phrase)) and _is_plain(clause.subject.without(*ASIDES).words()):
                if clause.subject.child("conj"):
                    *_, joint = (part for part in clause.subject.phrases() if part.relation == "cc")
                    self._joint_subjects[joint.word.lemma].append(clause)
                else:
                    self._add_subject(clause)
            if phrase.is_a(*NOUNS):
                self._collect_noun(phrase)
            elif phrase.is_a("verb") and phrase.relation == "conj" and (conjunction := phrase.child("cc")):
                self._conjunctions[replace(conjunction.word, space_after=" ")] += 1

    def _add_subject(self, clause: Clause) -> None:
        subject = clause.subject.without(*ASIDES)
        kind = subject.word.tag.pos, bool(subject.child("conj")), bool(subject.child("nummod"))
        self._subjects[clause.demand].add(subject, kind)
        if subject.is_a(*NOUNS):
            self._met_by_nouns.add(clause.demand)

    def _collect_noun(self, noun: Phrase) -> None:
        bare = noun.without("conj", "cc", "punct", *ASIDES)
        if noun.relation in ("nsubj", "obj") and _is_plain(bare.words()):
            self._nouns[_place_of(noun, noun.relation)].add(bare, kind=noun.word.tag.pos)
        core = bare.without("case", "cop", "aux", "mark", "nsubj", "advmod", *ADJUNCTS)
        if noun.relation in ("nsubj", "obj", "obl") and core.child("det", "nummod") and _is_plain(core.words()):
            self._fragments.add(core, kind=bool(core.child("nummod")))
        for child in noun.children:
            is_clause = child.relation == "acl" and bool(child.child("nsubj"))
            is_marked = self._nouns_have_case or child.child("case")  # unlike a title, as in `Dr. Lee`
            is_phrase = child.word.relation == "nmod" and child.is_a(*NOUNS) and is_marked
            modifier = child.without(*ASIDES)
            if (is_clause or is_phrase) and _is_plain(modifier.words()):
                # A relative clause may agree with its noun, so a modifier only moves to a noun of the same kind.
                self._modifiers[_kind_of(noun)].add((modifier, child in noun.left), kind=child.word.relation)

    # Putting phrases together.

    def _new_clause(self, random: Random) -> list[Word]:
        for _ in range(DRAWS_FOR_A_NOUN):
            clause = self._main_clauses.draw(random)
            if clause.demand in self._met_by_nouns:
                break
        phrase = self._varied(clause.phrase.with_child(clause.subject, _HOLE), random, is_main=True)
        words = phrase.with_child(_HOLE, self._new_subject(clause, random)).attached()
        ending = [] if words[-1].is_spelled else [words.pop()]
        can_go_on = clause.demand in self._predicates and self._conjunctions and phrase.left[:1] == (_HOLE,)
        if can_go_on and random.random() < SECOND_PREDICATE_SHARE:
            [(conjunction, _)] = self._conjunctions.most_common(1)
            predicate = self._varied(self._predicates[clause.demand].draw(random), random, is_main=True)
            joined = replace(predicate.as_relation("conj"), left=(Phrase(conjunction), *predicate.left))
            words += joined.attached(len(words), head=[word.head for word in words + ending].index(ROOT))
        words = _without_stray_commas(words + ending)
        return [replace(words[0], form=self._alphabet.apply(Casing.CAPITAL, words[0].form)), *words[1:]]

    def _new_subject(self, clause: Clause, random: Random) -> Phrase:
        subject = self._subjects[clause.demand].draw(random) if clause.demand in self._subjects else clause.subject
        if subject.child("conj"):
            return self._with_new_conjuncts(subject, random)
        subject = self._varied(subject, random)
        if subject.is_a(*NOUNS) and random.random() < MODIFIED_SHARE:
            subject = self._modified(subject.without("acl"), random)
            if not subject.child("acl") and random.random() < TWICE_MODIFIED_SHARE:
                subject = self._modified(subject, random)
        return subject

    def _with_new_conjuncts(self, subject: Phrase, random: Random) -> Phrase:
        """Swap each noun of `Ann and the dog` for another of its kind. What joins them stays."""

        def swapped(conjunct: Phrase) -> Phrase:
            place = _place_of(conjunct, "nsubj")
            if not conjunct.is_a(*NOUNS) or place not in self._nouns:
                return conjunct
            noun = self._nouns[place].draw(random).without(*ADJUNCTS).as_relation(conjunct.word.relation)
            joints = ("cc", "punct", "conj")
            left = tuple(child for child in conjunct.left if child.relation in joints)
            right = tuple(swapped(child) for child in conjunct.right if child.relation in joints)
            return Phrase(noun.word, left + noun.left, noun.right + right)

        return swapped(subject)

    def _modified(self, noun: Phrase, random: Random) -> Phrase:
        """Hang a modifier from another noun on this one, outermost on the side where it was found."""
        if _kind_of(noun) not in self._modifiers:
            return noun
        modifier, is_on_left = self._modifiers[_kind_of(noun)].draw(random)
        modifier = self._varied(modifier, random)
        if is_on_left:
            return replace(noun, left=(modifier, *noun.left))
        first, *_, last = [*modifier.words(), modifier.words()[-1]]
        # A clause that opens with a comma lacks its closing one if it ended its sentence.
        closing = (Phrase(first),) if not first.is_spelled and last.is_spelled else ()
        return replace(noun, right=(*noun.right, modifier, *closing))

    def _varied(self, phrase: Phrase, random: Random, is_main: bool = False) -> Phrase:
        """Prune a phrase at random, and swap the objects and inner subjects in it."""
        clause = None if is_main else self._clause_of(phrase)

        def varied_child(child: Phrase, may_go: bool) -> Iterable[Phrase]:
            if child is _HOLE:
                return (child,)
            if may_go and (child.relation in ASIDES or (child.relation in ADJUNCTS and random.random() < PRUNED_SHARE)):
                return ()
            if random.random() < SWAPPED_SHARE:
                if clause and child is clause.subject and clause.demand in self._subjects:
                    return (self._subjects[clause.demand].draw(random).without("acl"),)
                if child.relation == "obj" and child.is_a(*NOUNS) and _place_of(child, "obj") in self._nouns:
                    return (self._nouns[_place_of(child, "obj")].draw(random).without(*ADJUNCTS),)
            return (self._varied(child, random),)

        # What stands before its head may hold a place that the word order needs filled, so it stays.
        left = tuple(kept for child in phrase.left for kept in varied_child(child, may_go=False))
        right = tuple(kept for child in phrase.right for kept in varied_child(child, may_go=True))
        return Phrase(phrase.word, left, right)


_HOLE = Phrase(Word("_", relation="nsubj"))  # stands for the subject while the rest of its clause is varied


def _number_of(clause: Clause) -> Hashable:
    return dict(clause.demand.verb).get("number")


def _kind_of(noun: Phrase) -> Hashable:
    """Return what a noun's modifiers may agree with. Its case is its own business."""
    return agreeing_values(noun, NOUN_FEATURES - {"case"})


def _place_of(noun: Phrase, relation: str) -> Hashable:
    """Return a key that two nouns share if either may stand where the other does."""
    marker = noun.child("case")
    return relation, agreeing_values(noun, NOUN_FEATURES), marker.word.lemma if marker else None


def _is_plain(words: Sequence[Word], longest: int = LONGEST_PHRASE) -> bool:
    """Return whether words are few, and have no quotes or brackets, whose partners would stay behind."""
    return len(words) <= longest and all(word.is_spelled or word.form == "," for word in words)


def _without_stray_commas(words: Sequence[Word]) -> list[Word]:
    """Drop the commas that pruning has left first, last, or before other punctuation."""
    heads = {word.head for word in words}
    kept = []
    for position, word in enumerate(words):
        is_between_words = 0 < position < len(words) - 1 and words[position + 1].is_spelled
        if word.form != "," or is_between_words or position in heads:
            kept.append(position)
    if len(kept) == len(words):
        return list(words)
    new_positions: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return [replace(words[position], head=new_positions.get(words[position].head, ROOT)) for position in kept]


def _uncapitalized(sentence: Sentence, habits: CaseHabits) -> Sentence:
    """Return the sentence with its first word written as it would be further on."""
    if not sentence.words:
        return sentence
    position = first_word(sentence)
    word = sentence.words[position]
    if not word.lemma[:1].islower() or habits.takes_capital(word.lemma, word.tag.pos):
        return sentence
    lowered = replace(word, form=habits.alphabet.base_form(word.lemma, word.form))
    return replace(sentence, words=(*sentence.words[:position], lowered, *sentence.words[position + 1 :]))
