"""Sound rules: how two neighbours are written, where one of them is a slot or a value.

The language's transducer reads the two with their tags outside them, and with a symbol for what parts them:

    +DET a <space> hour +NOUN +Number=Sing    ->    +DET an <space> hour +NOUN +Number=Sing

It may change either word and the symbol, or drop the symbol to make one token of them. A language with no such
rules contracts and elides as its treebank showed. A value is never changed.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from fstmorph.fst import Transducer
from fstmorph.fst.openings import Openings
from fstmorph.fst.request import Request
from fstmorph.fst.rewrites import Pattern, Wildcard, may_rewrite
from fstmorph.lattice import Lattice
from fstmorph.lattice.respelling import Pair, Respelling, respelled
from fstmorph.messages.message import Message
from fstmorph.runtime.caching import CACHED_WORDS, Memo
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import offsets, sizes_of
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet, Casing, first_word, in_capitals, is_shouted
from fstmorph.text.contractions import Contractions
from fstmorph.text.joints import Joint
from fstmorph.text.spacing import APOSTROPHES, BoundForms, has_space_after
from fstmorph.text.tags import CACHED_TAGS, Tag

SPACE = "<space>"
JOIN = "<join>"  # the two words touch
LONGEST_WORD = 40  # characters on each side of a boundary that a rule sees
MOST_TOUCHING = 8  # words that are read on with the second, as `8` is with `-hour`
CACHED_PATTERNS = 4096  # a bound on memory
PLAUSIBLE = 0.03  # the probability from which a rule sees a tag of the word before a value

_UNNAMED_GAPS = {SPACE: "\ue000", JOIN: "\ue001"}  # private characters, for a gap whose symbol no rule names


class Neighbours(NamedTuple):
    """Two words as the transducer reads them, or as it writes them. A gap that is empty makes them one token."""

    left_tags: tuple[str, ...]
    left: str
    gap: str
    right: str
    right_tags: tuple[str, ...]


@frozen(eq=False)
class Sounds:
    """Applies one model's sound rules, contractions and elisions."""

    transducer: Transducer | None
    contractions: Contractions
    bound_forms: BoundForms
    alphabet: Alphabet

    def applied(self, lattice: Lattice, message: Message, everywhere: bool = False) -> Lattice:
        """Return the lattice of a message, respelled at the edges of its slots and values, or else of all its words."""
        if not (self.transducer or self.contractions.tokens or self.bound_forms.elided):
            return lattice
        boundaries = _Boundaries(self, lattice, message)
        positions = boundaries.positions(everywhere)
        # Most messages stay as they are, which one call of the transducer shows.
        if self.transducer and not any(
            self.rewritten.all(boundaries.neighbours(filter(boundaries.is_open, positions)))
        ):
            return lattice
        return respelled(lattice, positions, boundaries.outcomes)

    def heard_values(self, lattice: Lattice, message: Message) -> set[int]:
        """Return the positions of the values whose text could make a rule change another word.

        Any text with a letter or a digit, in place of one of the other values, gives the same message around it.
        """
        if not self.transducer:
            return set()
        givens = {at: given._replace(text="x") if given.is_value else given for at, given in message.givens.items()}
        return _Boundaries(self, lattice, replace(message, givens=givens)).heard_values()

    @cached_property
    def may_rewrite(self) -> Callable[[Pattern], bool]:
        assert self.transducer is not None
        return lru_cache(CACHED_PATTERNS)(partial(may_rewrite, self.transducer))

    @cached_property
    def may_open(self) -> Callable[[str, str], bool]:
        """Tells whether a rule could apply after a word and a gap, whatever the tags and the next word."""
        assert self.transducer is not None
        openings = Openings(self.transducer, kept=(SPACE, JOIN))

        def may_open(word: str, gap: str) -> bool:
            return openings.may_start([*self.alphabet.lower(_last_word(word)), self.gap_symbol(gap)])

        return lru_cache(CACHED_WORDS)(may_open)

    @cached_property
    def symbols_of(self) -> Callable[[Tag], tuple[str, ...]]:
        """Returns the symbols for those parts of a tag that the rules name, the part of speech first."""
        readable = self.transducer.readable if self.transducer else frozenset()

        def symbols(tag: Tag) -> tuple[str, ...]:
            parts = sorted(tag.parts, key=lambda part: (part != tag.pos, part))
            return tuple(f"+{part}" for part in parts if f"+{part}" in readable)

        return lru_cache(CACHED_TAGS)(symbols)

    @cached_property
    def rewritten(self) -> Memo[Neighbours, list[Neighbours]]:
        return Memo(self._rewrite)

    def _rewrite(self, pairs: Sequence[Neighbours]) -> Iterator[list[Neighbours]]:
        """Yield the transducer's answers for each pair, the cheapest first. There are none if it leaves the pair be."""
        assert self.transducer is not None
        queries = [[*tags, *left, self.gap_symbol(gap), *right, *more] for tags, left, gap, right, more in pairs]
        labels = self.transducer.symbols.encode(chain.from_iterable(queries))
        blocks = self.transducer.answers(Request(labels), offsets(sizes_of(queries)))
        answers = chain.from_iterable(block.by_query(block.outputs()) for block in blocks)
        for pair, query, outputs in zip(pairs, queries, answers, strict=True):
            if outputs[:1] == ["".join(query)] or self._any_symbol.search(pair.left + pair.right):
                yield []  # an answer couldn't be read, if the text spelled a symbol
            else:
                changed = [self._read_answer(pair, output) for output in outputs]
                yield [] if changed[:1] == [pair] else changed

    def gap_symbol(self, gap: str) -> str:
        """Return the symbol for a gap. If no rule names it, any character that no rule names stands in."""
        assert self.transducer is not None
        return gap if gap in self.transducer.readable else _UNNAMED_GAPS[gap]

    def _read_answer(self, pair: Neighbours, output: str) -> Neighbours:
        for gap, character in _UNNAMED_GAPS.items():
            output = output.replace(character, gap)
        for gap in (SPACE, JOIN):
            left, found, right = output.partition(gap)
            if found:
                return pair._replace(
                    left=self._any_symbol.sub("", left), gap=gap, right=self._any_symbol.sub("", right)
                )
        return pair._replace(left=self._any_symbol.sub("", output), gap="", right="")

    @cached_property
    def _any_symbol(self) -> re.Pattern[str]:
        assert self.transducer is not None
        names = {SPACE, JOIN, *_UNNAMED_GAPS.values(), *self.transducer.symbols.multicharacter}
        return re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))


class _Boundaries:
    """The boundaries of one message, and what the rules make of each pair of forms there."""

    def __init__(self, sounds: Sounds, lattice: Lattice, message: Message) -> None:
        self._sounds = sounds
        self._lattice = lattice
        self._message = message
        self._words = message.read.words
        self._in_tokens = {at for token in message.read.multiword_tokens for at in range(token.start, token.stop)}
        self._tags: dict[int, list[tuple[str, ...]]] = {}

    def positions(self, everywhere: bool) -> set[int]:
        """Return the position of the first word of each pair that may change."""
        values = (position for position, given in self._message.givens.items() if given.is_value)
        positions = set()
        for position in range(len(self._words)) if everywhere else (*self._lattice.slots, *values):
            start = position
            while start > max(0, position - MOST_TOUCHING) and not has_space_after(self._words[start - 1]):
                start -= 1
            positions |= {start - 1, position - 1, position}
        breaks = {0, *self._message.read.breaks, len(self._words)}
        return {at for at in positions if at + 1 not in breaks and self._is_before_a_word(at)}

    def is_open(self, position: int) -> bool:
        """Tell whether a rule could apply at a boundary, by the first word alone."""
        gap = self._gap_after(position)
        return any(self._sounds.may_open(self._seen(position, form), gap) for form in self._lattice.forms_at(position))

    def neighbours(self, positions: Iterable[int]) -> list[Neighbours]:
        """Return all the pairs of forms at these boundaries, before any is respelled."""
        neighbours = []
        for position in positions:
            lefts = range(len(self._lattice.forms_at(position)))
            pairs = [(left, *right) for right in enumerate(self._lattice.forms_at(position + 1)) for left in lefts]
            neighbours += self._as_neighbours(position, pairs, self._rest(position + 1))
        return neighbours

    def _gap_after(self, position: int) -> str:
        return SPACE if has_space_after(self._words[position]) else JOIN

    def _is_before_a_word(self, position: int) -> bool:
        following = self._message.text_at(position + 1) or self._words[position + 1].lemma
        return following.startswith(tuple(APOSTROPHES)) or any(map(str.isalnum, following + self._rest(position + 1)))

    def _rest(self, position: int) -> str:
        """Return the text that touches a word from the right. A slot is read as its lemma."""
        texts = [self._message.text_at(at) or self._words[at].lemma for at in self._touching(position)]
        return normalize("".join(texts))

    def _touching(self, position: int) -> range:
        """Return the positions of the words that follow a word with no space."""
        stop = position + 1
        while stop < min(len(self._words), position + MOST_TOUCHING) and not has_space_after(self._words[stop - 1]):
            stop += 1
        return range(position + 1, stop)

    def heard_values(self) -> set[int]:
        """Go through the boundaries with a wildcard for each value, and return those at one where a rule may apply."""
        values = {at for at, given in self._message.givens.items() if given.is_value}
        heard: set[int] = set()
        unsettled: set[int] = set()  # the words whose spelling depends on a value to their right

        def outcomes(position: int, pairs: Sequence[Pair]) -> list[Respelling]:
            read_values = values.intersection([position, position + 1, *self._touching(position + 1)])
            for left_tags, left, gap, right, right_tags in self._as_neighbours(
                position, pairs, self._rest(position + 1)
            ):
                left_items: Pattern = [Wildcard.KEPT_TEXT] if position in values else left
                right_items: Pattern = right
                if position + 1 in values:
                    right_items = [Wildcard.KEPT_TEXT]
                elif position + 1 in unsettled or read_values - {position}:
                    right_items = [Wildcard.ANY_TEXT]
                pattern = (*left_tags, *left_items, self._sounds.gap_symbol(gap), *right_items, *right_tags)
                if (read_values or position + 1 in unsettled) and self._sounds.may_rewrite(pattern):
                    heard.update(read_values)
                    unsettled.add(position)
            return self.outcomes(position, pairs)

        respelled(self._lattice, self.positions(everywhere=False), outcomes)
        return heard

    def _symbols_by_column(self, position: int) -> list[tuple[str, ...]]:
        """Return the symbols of each form's likeliest tag."""
        if position not in self._tags:
            word = self._words[position]
            tags = self._lattice.tags_at(position)
            symbols_of = self._sounds.symbols_of
            if word.form and word.tag:
                symbols = [symbols_of(word.tag)]
            elif len(tags) == 1:
                symbols = [symbols_of(tags[0])] * len(self._lattice.forms_at(position))
            elif word.form and self._message.is_value(position + 1):
                # The scorer read a stand-in, whose sound may not suit this word. So any plausible tag counts.
                shares = self._lattice.joint(position).sum(1).tolist()
                plausible = [symbols_of(tag) for tag, share in zip(tags, shares, strict=True) if share >= PLAUSIBLE]
                symbols = [tuple(dict.fromkeys(chain.from_iterable(plausible)))]
            else:
                symbols = [symbols_of(tags[row]) for row in self._lattice.joint(position).argmax(0).tolist()]
            self._tags[position] = symbols
        return self._tags[position]

    def _seen(self, position: int, form: str) -> str:
        """Return a form as a reader sees it. A plain word may be written with entities, or be a value."""
        is_as_typed = position not in self._lattice.slots and form == self._lattice.sentence.words[position].form
        return normalize(self._message.text_at(position) if is_as_typed else form)

    def outcomes(self, position: int, pairs: Sequence[Pair]) -> list[Respelling]:
        """Return what becomes of each pair of forms at a boundary."""
        forms = self._lattice.forms_at(position)
        outcomes = [Respelling(forms[pair.left], pair.right_form) for pair in pairs]
        if self._sounds.transducer:
            rest = self._rest(position + 1)
            asked = self._as_neighbours(position, pairs, rest)
            for index, (before, answers) in enumerate(zip(asked, self._sounds.rewritten.all(asked), strict=True)):
                if answers and not self._is_writers_choice(position, before, answers):
                    outcomes[index] = self._changed(position, outcomes[index], before, answers[0], rest)
        else:
            outcomes = [self._as_in_treebank(position, outcome) for outcome in outcomes]
        return outcomes

    def _is_writers_choice(self, position: int, typed: Neighbours, answers: Sequence[Neighbours]) -> bool:
        """Tell whether a typed word is a variant that the rules allow, as `an` is in `an historic`, and so stays.

        Its writer made no such choice before a value, or before a slot that the best answer would respell too.
        """
        slots = self._lattice.slots
        if position in slots or self._message.is_value(position + 1) or typed not in answers:
            return False
        return position + 1 not in slots or answers[0].right == typed.right

    def _as_neighbours(self, position: int, pairs: Sequence[tuple[int, int, str]], rest: str) -> list[Neighbours]:
        """Return each `Pair` as the transducer reads it. `rest` is the text that touches the second."""
        alphabet = self._sounds.alphabet
        gap = self._gap_after(position)
        left_tags, right_tags = self._symbols_by_column(position), self._symbols_by_column(position + 1)
        lefts = [alphabet.lower(_last_word(self._seen(position, form))) for form in self._lattice.forms_at(position)]
        rights = {form: _first_word(self._seen(position + 1, form) + rest) for form in {form for _, _, form in pairs}}
        if any(map(str.isupper, rights.values())) and self._is_shouted:
            rights = {form: alphabet.lower(text) for form, text in rights.items()}
        return [
            Neighbours(left_tags[left], lefts[left], gap, rights[form], right_tags[right])
            for left, right, form in pairs
        ]

    @cached_property
    def _is_shouted(self) -> bool:
        return is_shouted([word for at, word in enumerate(self._words) if at not in self._message.givens])

    def _changed(self, position: int, old: Respelling, before: Neighbours, after: Neighbours, rest: str) -> Respelling:
        """Write what a rule made of a pair with the pair's own capitals, unless a word that it changes must stay."""
        left, right = self._seen(position, old.left), self._seen(position + 1, old.right)
        changes_left = after.left != before.left
        changes_right = after.right != before.right or not after.gap
        if (changes_left and not self._may_change(position)) or (changes_right and not self._may_change(position + 1)):
            return old
        kept = left[: len(left) - len(before.left)]
        new_left = kept + self._in_case_of(left[len(kept) :], after.left)
        spacing = self._lattice.sentence.words[position].space_after
        if not after.gap:
            is_plain = (
                not spacing.strip() and len(before.right) >= len(right) and new_left.lower().endswith(rest.lower())
            )
            return old._replace(joint=Joint(spacing, new_left[: len(new_left) - len(rest)])) if is_plain else old

        new_right = old.right
        if changes_right and len(before.right) >= len(right) and after.right.lower().endswith(rest.lower()):
            new_right = after.right[: len(after.right) - len(rest)]
            new_right = self._sounds.alphabet.upper(new_right) if self._is_shouted else new_right
            if "&" in old.right and "&" not in right:
                import html

                new_right = html.escape(new_right)
        joint = None if after.gap == before.gap else Joint(spacing + " " if after.gap == SPACE else spacing.strip())
        return Respelling(new_left if changes_left else old.left, new_right or old.right, joint)

    def _may_change(self, position: int) -> bool:
        """Tell whether a word is a slot, or else is typed, is no part of a token, and has no capital of its own."""
        if position in self._lattice.slots:
            return True
        if position in self._message.givens or position in self._in_tokens:
            return False
        start = max(at for at in (0, *self._message.read.breaks) if at <= position)
        is_first = position == first_word(self._message.read, start)
        return is_first or self._is_shouted or not self._words[position].form[:1].isupper()

    def _in_case_of(self, old: str, new: str) -> str:
        if in_capitals(old) or (old.isupper() and self._is_shouted):
            return self._sounds.alphabet.apply(Casing.UPPER, new)
        return self._sounds.alphabet.apply(Casing.CAPITAL, new) if old[:1].isupper() else new

    def _as_in_treebank(self, position: int, outcome: Respelling) -> Respelling:
        """Contract or elide two words as the treebank always does, if one is a slot and only a space parts them."""
        slots = self._lattice.slots
        spacing = self._lattice.sentence.words[position].space_after
        if position in slots and spacing and self._sounds.bound_forms.is_elided(outcome.left):
            return outcome._replace(joint=Joint(spacing.strip()))
        are_free = all(at not in self._in_tokens and at not in self._message.givens for at in (position, position + 1))
        if not (are_free and spacing == " " and (position in slots or position + 1 in slots)):
            return outcome
        token = self._sounds.contractions.token(outcome.left, outcome.right)
        return outcome._replace(joint=Joint(spacing, token)) if token else outcome


def _first_word(text: str) -> str:
    return "".join(text[:LONGEST_WORD].split()[:1])


def _last_word(text: str) -> str:
    return "".join(text[-LONGEST_WORD:].split()[-1:])
