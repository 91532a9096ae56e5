"""From typed text with slots to a draft of a message: tokens, spacing, constraints and sentence breaks.

`two {cat:Number=Plur} sit` becomes the words `two` and `sit` around a slot, which is a word with a lemma and a
constraint but no form. The spacing is kept, with any markup in it, so that the text comes back as it was typed.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from fstmorph.messages.message import Given, Kind, Message, Possessive, Stated
from fstmorph.messages.naming import position_named
from fstmorph.messages.rules import Rules
from fstmorph.morphology import Morphology
from fstmorph.morphology.familiarity import LanguageWatch
from fstmorph.runtime.errors import ConstraintError, InputError, Place
from fstmorph.runtime.files import check_line
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.runtime.texts import IS_SPACE
from fstmorph.runtime.unicode import LAYOUT_MARKS, normalize, without_invisibles
from fstmorph.text.casing import in_capitals
from fstmorph.text.corpus.text import TypedSlot, split_slots, value_name
from fstmorph.text.features import features_of, joined_tag
from fstmorph.text.markup import MAY_HAVE_MARKUP, ONE_WORD, Unit, Unmarked, unmarked
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.spacing import has_space_after
from fstmorph.text.tags import NO_TAG, Tag
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.scanner import LINE_BREAK
from fstmorph.text.typed_case import CLOSERS, has_full_stop

# What may stand between a slot and a word: white space, and invisible characters.
SPACING = LAYOUT_MARKS + "".join(map(chr, IS_SPACE.nonzero()[0]))
NAME_STAND_IN = "Xan"  # a word with a capital that no corpus has, so that a scorer takes it for some name
NUMBER_STAND_IN = "3"
YEARS = range(1900, 2100)  # a typed one of these is shown as it is, since it may tell the tense
RANGE_START = re.compile(r"\A\d{1,3}[-–](?=\d{1,3}\Z)")  # a range such as `3-5` is counted by its end
BEFORE_FIRST = -1  # the position whose spacing is the sentence's `space_before`

Pieces = Sequence[str | TypedSlot]


class Blank(NamedTuple):
    """The slot of a value, and the features that it is to be inflected for."""

    slot: TypedSlot
    constraint: Tag


@frozen(slots=True)
class Draft:
    """A message whose values are still to be put in.

    Attributes:
        message: With a name's stand-in for each value.
        slots: By position, each slot as it was typed, values too.
        blanks: By position, the values that are words.
        hidden: By position, the spacing after a word if its markup has values in it.
    """

    message: Message
    slots: Mapping[int, TypedSlot]
    blanks: Mapping[int, Blank]
    hidden: Mapping[int, Pieces]

    @property
    def names(self) -> list[str]:
        """The names of the values that it needs."""
        hidden = [piece for pieces in self.hidden.values() for piece in pieces if isinstance(piece, TypedSlot)]
        texts = [slot.lemma for slot in (*self.slots.values(), *hidden)]
        texts += [slot.agrees_with.text for slot in self.slots.values() if slot.agrees_with]
        return list(dict.fromkeys(filter(None, map(value_name, texts))))


class _Span(NamedTuple):
    """A word, and where it stands in the plain text."""

    word: Word
    start: int
    stop: int


@frozen(eq=False)
class Drafter:
    """Reads typed text for one model. `refusal` says why a lemma can't meet a constraint, or returns None."""

    tokenizer: Tokenizer
    morphology: Morphology
    rules: Rules
    refusal: Callable[[str, Tag], str | None]
    language_watch: LanguageWatch

    def draft(self, text: str, place: Place) -> Draft:
        """Tokenize the text between the slots, and read and check each slot."""
        check_line(text, place)
        return self._draft(list(split_slots(text, place)), place)

    def finished_text(self, text: str, place: Place, is_wrapped: bool = False) -> Message:
        """Read text in which a brace is just a brace. If it `is_wrapped`, a sentence may go on in any new line."""
        check_line(text, place)
        return self._draft([text], place, is_wrapped).message

    def _draft(self, pieces: Pieces, place: Place, is_wrapped: bool = False) -> Draft:
        source, slots_by_offset = _with_slots_as_words(pieces)
        plain = _without_markup(source, slots_by_offset)
        read_slots = slots_by_offset
        if plain:
            read_slots = {
                offset: slots_by_offset[start]
                for offset, (start, stop) in enumerate(zip(plain.starts, plain.stops, strict=True))
                if start in slots_by_offset and stop == start + 1
            }
        units: dict[int, TypedSlot | Unit] = {**read_slots, **(plain.units if plain else {})}
        text = plain.text if plain else source
        spans, tokens = self._spans(text, units, place)
        words = [span.word for span in spans]
        self.language_watch.see(word.form or word.lemma for word in words)
        space_before = text[: spans[0].start] if spans else text
        read = Sentence(tuple(words), space_before, tuple(tokens), typed=True, place=place)
        read = replace(read, breaks=_breaks(read, is_wrapped))

        slots = {}
        givens = {}
        for position, span in enumerate(spans):
            unit = units.get(span.start)
            if isinstance(unit, TypedSlot):
                slots[position] = unit
            elif unit and plain:
                kind = Kind.UNKNOWN_NUMBER if unit is Unit.NUMBER else Kind.PLACEHOLDER
                givens[position] = Given(kind, source[plain.starts[span.start] : plain.stops[span.start]].strip("`"))
        written, hidden = _as_written(read, spans, source, plain, slots_by_offset) if plain else (read, {})
        message = Message(
            written,
            self._with_sample_numerals(read, givens),
            givens,
            stated=self._stated(slots, words),
            known={position: slot.known for position, slot in slots.items() if slot.known},
            braces={position: slot.brace for position, slot in slots.items()},
            possessives={
                position: possessives
                for position, slot in slots.items()
                if (possessives := self._possessives(slot, words[position]))
            },
        )
        blanks = {position: Blank(slot, self._constraint(slot)) for position, slot in slots.items() if slot.value_name}
        return Draft(message, slots, blanks, hidden)

    def _spans(
        self, text: str, units: Mapping[int, TypedSlot | Unit], place: Place
    ) -> tuple[list[_Span], list[MultiwordToken]]:
        """Return the words of plain text, of which the characters at these offsets are a word each, and its tokens."""
        spans: list[_Span] = []
        tokens: list[MultiwordToken] = []
        is_shouted = any(map(str.isupper, text)) and not any(
            character.islower() and offset not in units for offset, character in enumerate(text)
        )
        stops = [*sorted(units), len(text)]
        start = 0
        for number, stop in enumerate(stops):
            if number > 0:
                following = text[start:stop]
                space_after = following[: len(following) - len(following.lstrip(SPACING))]
                spans.append(_Span(self._unit_word(units[start - 1], space_after, is_shouted), start - 1, start))
            self._add_words(text, start, stop, spans, tokens)
            start = stop + 1
            if len(spans) > MAX_SENTENCE_WORDS:
                raise InputError(f"the line has over {MAX_SENTENCE_WORDS:,} words. Put each sentence on a line.", place)
        return spans, tokens

    def _add_words(self, text: str, start: int, stop: int, spans: list[_Span], tokens: list[MultiwordToken]) -> None:
        """Tokenize a stretch with no slots. Invisible characters at its ends are spacing, and part nothing."""
        stretch = text[start:stop]
        inner = stretch.strip(SPACING)
        if not inner:
            return
        offset = stop - len(stretch.lstrip(SPACING))
        columns = self.tokenizer.columns(inner, offset, most=MAX_SENTENCE_WORDS + 1)
        columns.spaces[-1] = text[offset + len(inner) : stop]
        plain = columns.as_sentence()
        for token in plain.multiword_tokens:
            tokens.append(MultiwordToken(token.start + len(spans), token.stop + len(spans), token.form))
        spans += [
            _Span(Word(word.form, "", NO_TAG, word.space_after), word.start or 0, word.end or 0) for word in plain
        ]

    def _unit_word(self, unit: TypedSlot | Unit, space_after: str, is_shouted: bool) -> Word:
        """Make the word for a slot, or the stand-in for a value or a placeholder."""
        if unit is Unit.NUMBER:
            return Word(NUMBER_STAND_IN, space_after=space_after)
        if isinstance(unit, Unit) or unit.value_name:
            return Word(NAME_STAND_IN.upper() if is_shouted else NAME_STAND_IN, space_after=space_after)
        lemmas = [without_invisibles(lemma) for lemma in self._lemmas(unit, is_shouted)]
        constraint = self._constraint(unit)
        if len(lemmas) == 1:
            lemmas[0], constraint = self._as_in_treebank(lemmas[0], constraint)
        for lemma in lemmas:
            if problem := self.refusal(lemma, constraint):
                raise ConstraintError(problem, unit.place)
        return Word("", "/".join(lemmas), constraint, space_after, tuple(lemmas) if len(lemmas) > 1 else ())

    def _as_in_treebank(self, lemma: str, constraint: Tag) -> tuple[str, Tag]:
        """Return the lemma that the model has for a typed one, as French `son` for `notre`, with what that means."""
        typed = normalize(lemma)
        listed = self.rules.lemmas.get(typed)
        if not listed and (listed := self.rules.lemmas.get(self.morphology.alphabet.lower(typed))):
            listed = self.morphology.alphabet.with_capitals_of(typed, listed)
        if not listed:
            return lemma, constraint
        own_lemma, _, features = listed.partition(":")
        meant = self.morphology.tagset.parse_constraint(features) if features else NO_TAG
        own_constraint = joined_tag([meant, constraint])
        is_another_word = constraint.pos and self.refusal(own_lemma, own_constraint)  # as the noun `ton` is
        return (lemma, constraint) if is_another_word else (own_lemma, own_constraint)

    def _possessives(self, slot: TypedSlot, word: Word) -> list[Possessive]:
        """Return the language's possessives, with the typed one first, if a slot is one and has a `with=`."""
        if not slot.agrees_with:
            return []
        typed = normalize(slot.lemma)
        own = self.morphology.alphabet.lower(typed)
        if own not in self.rules.possessives:
            return []
        possessives = []
        for listed in dict.fromkeys([own, *self.rules.possessives]):
            lemma, constraint = self._as_in_treebank(
                self.morphology.alphabet.with_capitals_of(typed, listed), self._constraint(slot)
            )
            if not self.refusal(lemma, constraint):
                other = replace(word, lemma=lemma, tag=constraint)
                possessives += [
                    Possessive(other, features_of(Tag.parse(owner))) for owner in self.rules.possessives[listed]
                ]
        return possessives

    def _lemmas(self, slot: TypedSlot, is_shouted: bool) -> list[str]:
        """Return a slot's alternative lemmas. A slash parts none in a listed lemma, or in a name such as `AC/DC`."""
        if "/" not in slot.lemma:
            return [slot.lemma]
        is_acronym = in_capitals(slot.lemma) and not is_shouted and not any(text in slot.lemma for text in (" ", "//"))
        return [slot.lemma] if is_acronym or self.morphology.lists(slot.lemma) else slot.lemmas

    def _constraint(self, slot: TypedSlot) -> Tag:
        return self.morphology.tagset.parse_constraint(slot.constraint, slot.place) if slot.constraint else NO_TAG

    def _with_sample_numerals(self, read: Sentence, givens: dict[int, Given]) -> Sentence:
        """Return the sentence with a stand-in for each typed numeral, and add those to `givens`."""
        language = self.rules.language
        if not (language and self.rules.counts):
            return read
        samples = {}
        for position, word in enumerate(read.words):
            if word.form[:1].isdecimal() and position not in givens:
                number = language.number_in(RANGE_START.sub("", without_invisibles(word.form)))
                if number is not None:
                    givens[position] = Given(Kind.NUMERAL, word.form, number=number)
                    if not is_year(word.form):
                        samples[position] = Word(language.sample_like(number), space_after=word.space_after)
        if not samples:
            return read
        return replace(read, words=tuple(samples.get(position, word) for position, word in enumerate(read.words)))

    def _stated(self, slots: Mapping[int, TypedSlot], words: Sequence[Word]) -> dict[int, Stated]:
        """Find the word that each `with=` names. One that names a value waits until the values are known."""
        stated = {}
        for position, slot in slots.items():
            if slot.agrees_with and not value_name(slot.agrees_with.text):
                name, place = slot.agrees_with
                others = [at for at in slots if at != position and words[at].is_slot]
                typed = [at for at in range(len(words)) if at not in slots]
                lemmas = {at: (words[at].lemma, *words[at].alternatives) for at in others}
                forms = {at: (words[at].form,) for at in typed}
                remedy = f"with={name}#1"
                stated[position] = Stated(position_named(name, [lemmas, forms], remedy, place), place)
        return stated


def is_year(numeral: str) -> bool:
    return len(numeral) == len(str(YEARS.start)) and numeral.isdecimal() and int(numeral) in YEARS


def _with_slots_as_words(pieces: Pieces) -> tuple[str, dict[int, TypedSlot]]:
    """Return the text with one character for each slot, and the slots by their offsets in it."""
    texts = []
    slots = {}
    length = 0
    for piece in pieces:
        if isinstance(piece, TypedSlot):
            slots[length] = piece
        texts.append(ONE_WORD if isinstance(piece, TypedSlot) else piece)
        length += len(texts[-1])
    return "".join(texts), slots


def _without_markup(source: str, slots: Mapping[int, TypedSlot]) -> Unmarked | None:
    """Return the plain text, or None if the source has no markup."""
    if not MAY_HAVE_MARKUP.search(source):
        return None
    inert = {offset for offset, slot in slots.items() if not slot.is_inflected}
    plain = unmarked(source, slots.keys() - inert, inert)
    return None if plain.text == source else plain


def _as_written(
    read: Sentence, spans: Sequence[_Span], source: str, plain: Unmarked, slots: Mapping[int, TypedSlot]
) -> tuple[Sentence, dict[int, Pieces]]:
    """Return the sentence with the source's own forms and spacing, and those spacings that have values in them."""
    hidden: dict[int, Pieces] = {}
    starts = [plain.starts[span.start] for span in spans]
    stops = [plain.stops[span.stop - 1] for span in spans]

    def spacing(position: int, start: int, stop: int) -> str:
        if any(offset in slots for offset in range(start, stop)):
            hidden[position] = [slots.get(offset) or source[offset] for offset in range(start, stop)]
        return source[start:stop]

    words = []
    for position, (word, next_start) in enumerate(zip(read.words, [*starts[1:], len(source)], strict=False)):
        start, stop = starts[position], stops[position]
        is_part_of_token = next_start < stop or (position > 0 and start < stops[position - 1])
        form = word.form if word.is_slot or is_part_of_token else source[start:stop]
        space_after = word.space_after if next_start < stop else spacing(position, stop, next_start)
        words.append(replace(word, form=form, space_after=space_after))
    tokens = [
        replace(token, form=source[starts[token.start] : stops[token.stop - 1]]) for token in read.multiword_tokens
    ]
    space_before = spacing(BEFORE_FIRST, 0, starts[0] if starts else len(source))
    return replace(read, words=tuple(words), space_before=space_before, multiword_tokens=tuple(tokens)), hidden


def _breaks(sentence: Sentence, is_wrapped: bool) -> tuple[int, ...]:
    """Return the position of the first word of each sentence but the first."""
    inside_tokens = {position for token in sentence.multiword_tokens for position in range(token.start + 1, token.stop)}
    positions = range(1, len(sentence.words))
    return tuple(at for at in positions if at not in inside_tokens and _starts_sentence(sentence.words, at, is_wrapped))


def _starts_sentence(words: Sequence[Word], position: int, is_wrapped: bool) -> bool:
    """Return whether a word follows a full stop and a space and isn't in lower case, or starts a line of its own.

    A line goes on with the one before if it starts in lower case, and that one ends in a word or a comma.
    """
    word = words[position]
    previous = words[position - 1]
    if previous.space_after != " " and (line_breaks := len(LINE_BREAK.findall(previous.space_after))):
        is_open = line_breaks == 1 and (previous.is_spelled or previous.form == ",")
        return not (is_open and (is_wrapped or without_invisibles(word.form or word.lemma)[:1].islower()))
    if not has_space_after(previous) or without_invisibles(word.form)[:1].islower():
        return False
    # A slot after a closing quote mostly goes on with the sentence: "Why?" {ask} Kim.
    if word.is_slot and previous.form in CLOSERS and words[position - 2].form != ".":
        return False
    return has_full_stop(words, position)
