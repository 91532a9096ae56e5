"""A changed sentence as text. Its changed words become slots, which keep their letter case and their spacing."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from fstmorph.messages.composer import Composer
from fstmorph.messages.message import Given, Message
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.tag_kinds import is_nonstandard
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.unicode import LAYOUT_MARKS, normalize, with_apostrophe
from fstmorph.text.casing import Casing, first_word, in_capitals, is_shouted
from fstmorph.text.features import POS, features_of, has_value, only_features
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.spacing import BoundForms, has_space_after


class Rewriting(NamedTuple):
    """A passage, and its words with their tags before a change and after it."""

    passage: Message
    old: list[Word]
    new: list[Word]


class _Entry(NamedTuple):
    """One word of the new text."""

    read: Word
    written: Word
    origin: int | None  # its position in the old text; None for an article that is new
    casing: Casing = Casing.BASE  # of a slot


class _Draft(NamedTuple):
    """The new text, with its slots still to be filled."""

    entries: list[_Entry]
    message: Message
    casings: dict[int, Casing]  # by the position of each slot


@frozen(eq=False)
class Writer:
    """Writes a passage anew with one model's composer."""

    composer: Composer
    morphology: LearnedMorphology
    bound_forms: BoundForms

    @cached_property
    def article(self) -> Word | None:
        """A slot for the indefinite article, if the language has one and it has no plural."""
        tags = [
            tag
            for tag in self.morphology.tagset.tags
            if has_value(tag, POS, "det") and has_value(tag, "definite", "ind") and not is_nonstandard(tag)
        ]
        lemmas = self.morphology.lemmas_with(tags[:1]).get(tags[0]) if tags else None
        if not lemmas or any(has_value(tag, "number", "plur") for tag in self.morphology.attested_tags(lemmas[0])):
            return None
        return Word("", lemmas[0], only_features(tags[0], {POS, "definite"}))

    def written(self, rewritings: Sequence[Rewriting]) -> Iterator[str]:
        """Yield the text of each passage, with the forms for its new tags."""
        drafts = [self._draft(*rewriting) for rewriting in rewritings if rewriting.new != rewriting.old]
        casings = [draft.casings for draft in drafts]
        lattices = self.composer.decoder.with_casings([draft.message.read for draft in drafts], casings)
        decoded = zip(drafts, lattices, strict=True)
        for passage, old, new in rewritings:
            if new == old:
                yield passage.written.text
                continue
            draft, lattice = next(decoded)
            best = self.composer.finished(draft.message, lattice).best()
            yield self._with_clitics_parted(best.sentence, draft.entries, old).text

    def _draft(self, passage: Message, old: Sequence[Word], new: Sequence[Word]) -> _Draft:
        """Return a passage with slots for the words whose forms change, and with the articles that it now needs."""
        firsts = {first_word(passage.read, start, stop) for start, stop in passage.read.spans}
        entries = [self._entry(passage, at, old[at], new[at], is_first=at in firsts) for at in range(len(old))]
        space_before = passage.written.space_before
        for position, entry in enumerate(entries):
            if not entry.read.is_slot:
                continue
            form = passage.written.words[position].form
            marks = form[: len(form) - len(form.lstrip(LAYOUT_MARKS))]  # invisible ones, which join the spacing
            if position == 0:
                space_before += marks
            else:
                before = entries[position - 1]
                entries[position - 1] = before._replace(written=_with_more_spacing(before.written, marks))
            if position + 1 < len(entries):
                entries[position + 1] = _unshortened(entries[position + 1], old[position], old[position + 1])
        for position in reversed(range(len(old))):
            was_plural, is_plural = (has_value(words[position].tag, "number", "plur") for words in (old, new))
            if has_value(new[position].tag, POS, "noun") and was_plural != is_plural and self.article:
                start = _phrase_start(old, position)
                if is_plural and start > 0 and normalize(old[start - 1].lemma) == self.article.lemma:
                    space_before += self._drop_article(entries, start - 1, old, is_first=start - 1 in firsts)
                elif was_plural and _is_bare(old, start, position):
                    self._add_article(entries, start, old, is_first=start in firsts)

        casings = {position: entry.casing for position, entry in enumerate(entries) if entry.read.is_slot}
        return _Draft(entries, _message_of(entries, passage, space_before), casings)

    def _entry(self, passage: Message, position: int, old: Word, new: Word, is_first: bool) -> _Entry:
        """Return a word as it was, or as a slot if its form changes."""
        read, written = passage.read.words[position], passage.written.words[position]
        lower = self.morphology.alphabet.lower
        is_spelled_alike = lower(normalize(old.form)) == lower(normalize(new.form))
        # Where a tag leaves an adjective's ending open, only the rules can tell whether it stays.
        is_declined = bool(self.composer.government.rules.declensions) and has_value(new.tag, POS, "adj")
        if new == old or (is_spelled_alike and not is_declined):
            return _Entry(read, written, position)
        slot = Word("", new.lemma, new.tag, read.space_after)
        spacing = written.form[len(written.form.rstrip(LAYOUT_MARKS)) :] + written.space_after
        if self.bound_forms.is_elided(old.form) and not has_space_after(read):  # the new form may elide again
            slot = replace(slot, space_after=" ")
            spacing = " " + spacing
        return _Entry(slot, replace(slot, space_after=spacing), position, casing_of(old, passage.read, is_first))

    def _drop_article(self, entries: list[_Entry], position: int, old: Sequence[Word], is_first: bool) -> str:
        """Take out the `a` of `a cat`. Return the markup that followed it, if no word before can take that."""
        article = entries.pop(position)
        if is_first and normalize(old[position].form)[0].isupper():
            entries[position] = self._recased(entries[position], Casing.CAPITAL)
        markup = article.written.space_after.replace(" ", "", 1)
        if position == 0:
            return markup
        before = entries[position - 1]
        entries[position - 1] = before._replace(written=_with_more_spacing(before.written, markup))
        return ""

    def _add_article(self, entries: list[_Entry], position: int, old: Sequence[Word], is_first: bool) -> None:
        """Put an article before the word at this position. It takes over the capital that starts a sentence."""
        assert self.article is not None
        form = normalize(old[position].form)
        casing = Casing.CAPITAL if is_first and form[0].isupper() else Casing.BASE
        if entries[position].casing == Casing.UPPER:
            casing = Casing.UPPER
        elif casing == Casing.CAPITAL and old[position].lemma.islower():
            entries[position] = self._recased(entries[position], Casing.LOWER)
        entries.insert(position, _Entry(self.article, self.article, None, casing))

    def _recased(self, entry: _Entry, casing: Casing) -> _Entry:
        """Give a word a first capital, or with `LOWER` take that away."""
        if entry.read.is_slot:
            is_kept = entry.casing == Casing.UPPER
            return entry if is_kept else entry._replace(casing=Casing.BASE if casing == Casing.LOWER else casing)
        form = entry.written.form
        if casing == Casing.CAPITAL and not form.islower():
            return entry
        form = self.morphology.alphabet.apply(casing, form)
        return entry._replace(read=replace(entry.read, form=form), written=replace(entry.written, form=form))

    def _with_clitics_parted(self, sentence: Sentence, entries: Sequence[_Entry], old: Sequence[Word]) -> Sentence:
        """Put a space before a full form that took the place of a clitic, where no sound rule has."""
        words = list(sentence.words)
        for position, entry in enumerate(entries):
            if entry.read.is_slot and entry.origin and not has_space_after(old[entry.origin - 1]):
                before = old[entry.origin]
                was_clitic = self.bound_forms.is_clitic(before.lemma, before.form)
                is_clitic = self.bound_forms.is_clitic(before.lemma, words[position].form)
                if was_clitic and not is_clitic and " " not in words[position - 1].space_after:
                    words[position - 1] = _with_more_spacing(words[position - 1], " ")
        return replace(sentence, words=tuple(words))


def casing_of(word: Word, sentence: Sentence, is_first: bool) -> Casing:
    """Return the letter case that a new form takes over from the word that it replaces."""
    form = normalize(word.form)
    if (in_capitals(form) and not in_capitals(word.lemma)) or (form.isupper() and is_shouted(sentence.words)):
        return Casing.UPPER
    has_capital = form[0].isupper() and word.lemma.islower()  # that of `I` stays with `I`, and a name has its own
    return Casing.CAPITAL if has_capital or (is_first and form[0].isupper()) else Casing.BASE


def _with_more_spacing(word: Word, spacing: str) -> Word:
    return replace(word, space_after=word.space_after + spacing)


def _unshortened(entry: _Entry, before: Word, word: Word) -> _Entry:
    """Return a clitic in full if the word before had shortened it, as `dogs` shortens `'s` to `'`."""
    form = with_apostrophe(word.form, "'")
    if has_space_after(before) or entry.read.is_slot or not word.lemma.startswith(form):
        return entry
    read, written = (replace(one, form=one.form + word.lemma[len(form) :]) for one in (entry.read, entry.written))
    return entry._replace(read=read, written=written)


def _phrase_start(words: Sequence[Word], noun: int) -> int:
    """Return the position of the first of a noun's adjectives and of the nouns that modify it."""
    start = noun
    while start > 0:
        tag = words[start - 1].tag
        is_participle = has_value(tag, "verbform", "part") and (start == 1 or words[start - 2].tag.pos != "AUX")
        modifies_adjective = has_value(tag, POS, "adv") and has_value(words[start].tag, POS, "adj")
        is_hyphen = words[start - 1].form == "-" and not has_space_after(words[start - 1])
        is_hyphenated = words[start].form == "-"
        if not (
            has_value(tag, POS, "adj", "noun") or is_participle or modifies_adjective or is_hyphen or is_hyphenated
        ):
            break
        start -= 1
    return start


def _is_bare(words: Sequence[Word], start: int, noun: int) -> bool:
    """Tell whether a noun heads a phrase that has no determiner, numeral or possessor."""
    if noun + 1 < len(words) and has_value(words[noun + 1].tag, POS, "noun"):
        return False
    if start == 0:
        return True
    before = words[start - 1]
    is_clitic = start > 1 and has_value(before.tag, POS, "part") and not has_space_after(words[start - 2])
    is_genitive = is_clitic and "polarity" not in features_of(before.tag)
    return not (is_genitive or "poss" in features_of(before.tag) or has_value(before.tag, POS, "det", "num", "propn"))


def _message_of(entries: Sequence[_Entry], passage: Message, space_before: str) -> Message:
    """Return the message of the new words. A token that holds a slot is gone, and its words are spelled apart."""
    positions = {entry.origin: position for position, entry in enumerate(entries) if entry.origin is not None}
    givens: dict[int, Given] = {positions[at]: given for at, given in passage.givens.items() if at in positions}
    breaks = [positions.get(at, positions.get(at + 1, 0)) for at in passage.read.breaks]
    breaks = [at - 1 if entries[at - 1].origin is None else at for at in breaks]

    def sentence_of(old: Sentence, words: list[Word]) -> Sentence:
        tokens = [
            replace(token, start=positions[token.start], stop=positions[token.start] + token.stop - token.start)
            for token in old.multiword_tokens
            if all(at in positions and not words[positions[at]].is_slot for at in range(token.start, token.stop))
        ]
        return replace(old, words=tuple(words), multiword_tokens=tuple(tokens), breaks=tuple(breaks))

    written = sentence_of(passage.written, [entry.written for entry in entries])
    read = sentence_of(passage.read, [entry.read for entry in entries])
    return Message(replace(written, space_before=space_before), read, givens)
