"""Changing a word's features so that the words that agree with it follow.

A model whose treebank had trees parses the sentence to find them. Otherwise a word agrees with the changed one if the
scorer, asked for that word's tag before the change and after it, clearly changes its mind toward the new value.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fstmorph.agreement import AGREEING, Agreement
from fstmorph.casing import Casing, first_word, in_capitals
from fstmorph.contractions import Contractions
from fstmorph.errors import ConstraintError, InputError, did_you_mean, shorten
from fstmorph.features import POS, features_of, meanings
from fstmorph.morphology import Morphology
from fstmorph.scorers import Query, Scorer
from fstmorph.sentence import Sentence, Word, normalize
from fstmorph.spacing import BoundForms
from fstmorph.tags import Tag

REACH = 60  # words on each side that may agree
LEAST_SHIFT, LEAST_ODDS, TINY = 3.0, -1.0, 1e-9


@dataclass(frozen=True, eq=False)
class Reinflector:
    scorer: Scorer
    morphology: Morphology
    bound_forms: BoundForms
    contractions: Contractions
    agreement: Agreement | None

    def changed(self, sentences: Sequence[Sentence], changes: Sequence[str]) -> list[Sentence]:
        """Each change is `word:features`, and names a word of the analyzed sentences as they came."""
        results = list(sentences)
        for index, at, wanted in [self._parsed(sentences, change) for change in changes]:
            results[index] = self._with_change(results[index], at, wanted)
        return [self._written(*pair) for pair in zip(sentences, results, strict=True)]

    def _parsed(self, sentences: Sequence[Sentence], change: str) -> tuple[int, int, Tag]:
        if not (match := re.fullmatch(r"\s*(.+?)(?:#([1-9]\d{0,5}))?\s*:([^:]*\w[^:]*)", change)):
            raise InputError(f"{shorten(change)} isn't a change. Write a word and its features, as in cat:Number=Plur.")
        name, wanted = normalize(match[1]), self.morphology.tagset.parse_constraint(match[3])
        words = [(index, at, word) for index, sentence in enumerate(sentences) for at, word in enumerate(sentence)]
        found = [own[:2] for own in words if normalize(own[2].form).casefold() == name.casefold()]
        found = found or [own[:2] for own in words if own[2].lemma.casefold() == name.casefold()]
        if len(found) < int(match[2] or 1):
            advice = f" It has {len(found)}." if found else did_you_mean(name, (own[2].form for own in words))
            raise InputError(f"the text has no {shorten(change.rpartition(':')[0].strip())}.{advice}")
        if len(found) > 1 and not match[2]:
            raise InputError(f"the text has {shorten(name)} {len(found)} times. Say which, as in {name}#1:{match[3]}.")
        return *found[int(match[2] or 1) - 1], wanted

    def _with_change(self, sentence: Sentence, at: int, wanted: Tag) -> Sentence:
        words = list(sentence.words)
        if words[at].tag.satisfies(wanted):
            return sentence
        start = max(0, at - REACH)
        old = words[start : at + REACH + 1]
        words[start : at + REACH + 1] = self._agreeing(old, at - start, self._target(old, at - start, wanted), wanted)
        return replace(sentence, words=tuple(words))

    def _target(self, words: Sequence[Word], at: int, wanted: Tag) -> Word:
        """Where the change leaves other features open, the context picks them."""
        word = words[at]
        tags = self._nearest(word.tag, wanted, is_strict=False) or self._of_other_reading(word, wanted)
        if not tags:
            raise ConstraintError(f"{shorten(word.form)} is {word.tag} here, which has no form with {wanted}.")
        context = [
            *(Word(own.form) for own in words[:at]),
            Word("", word.lemma),
            *(Word(own.form) for own in words[at + 1 :]),
        ]
        shares = self._shares([(context, at, tags)])[0]
        return self._respelled(words, at, max(shares, key=shares.__getitem__))

    def _of_other_reading(self, word: Word, wanted: Tag) -> list[Tag]:
        """The tagger may have taken a verb for a noun."""
        others = (own.tag for own in self.morphology.look_up_form(word.form) if own.lemma == word.lemma)
        return next(filter(None, (self._nearest(tag, wanted, is_strict=False) for tag in others)), [])

    def _nearest(self, tag: Tag, wanted: Tag, is_strict: bool) -> list[Tag]:
        """The tags of its part of speech that have the wanted features, and differ in fewest others.

        With `is_strict` it must have a value to change, and may lose other features but not change them.
        """
        own, asked = features_of(tag), features_of(wanted)
        distances = {}
        for other in (self.morphology.tagset.tags[number] for number in self.morphology.tagset.match(wanted).numbers):
            has = features_of(other)
            differing = {name for name in (own.keys() | has.keys()) - asked.keys() if own.get(name) != has.get(name)}
            if other.satisfies(wanted) and (other.pos == tag.pos or POS in asked):
                if not is_strict or (differing <= AGREEING and differing.isdisjoint(has.keys() & own.keys())):
                    distances[other] = sum(
                        1 + (name in own and name in has) + (name not in AGREEING) for name in differing
                    )
        return [other for other, distance in distances.items() if distance == min(distances.values())]

    def _agreeing(self, old: Sequence[Word], target: int, changed: Word, wanted: Tag) -> list[Word]:
        new = [*old[:target], changed, *old[target + 1 :]]
        parts = {part: meanings(part)[0][0] for part in sorted(wanted.parts - old[target].tag.parts)}
        shared = {part: name for part, name in parts.items() if name in AGREEING}
        links = self.agreement.links(old) if self.agreement else {}
        reached = {target: shared}
        for source in (pending := [target]):
            for at in sorted(range(len(old)), key=lambda at: abs(at - target)):
                names = (
                    links.get((source, at), ())
                    if self.agreement
                    else features_of(old[at].tag)
                    if source == target
                    else ()
                )
                if at in reached or not (
                    carried := {part: name for part, name in reached[source].items() if name in names}
                ):
                    continue
                follower = self._following(old, at, carried)
                if self.agreement or (follower and self._is_swayed(old, new, target, at, follower.tag)):
                    new[at], reached[at] = follower or old[at], carried
                    pending.append(at)
        return self._without_article(new, target, Tag.parse("|".join(shared)))

    def _following(self, words: Sequence[Word], at: int, parts: Mapping[str, str]) -> Word | None:
        """None if the word has nothing to change."""
        tag = words[at].tag
        wanted = Tag.parse("|".join(part for part, name in parts.items() if name in features_of(tag)))
        tags = [] if tag.satisfies(wanted) else self._nearest(tag, wanted, is_strict=True)
        return self._respelled(words, at, tags[0]) if tags else None

    def _is_swayed(self, old: Sequence[Word], new: Sequence[Word], target: int, at: int, tag: Tag) -> bool:
        views = [
            [
                Word("", word.lemma) if own == at else word if own == target else Word(word.form)
                for own, word in enumerate(side)
            ]
            for side in (old, new)
        ]
        shares = self._shares([(view, at, [old[at].tag, tag]) for view in views])
        before, after = (math.log(own.get(tag, TINY) / own.get(old[at].tag, TINY)) for own in shares)
        return after - before >= LEAST_SHIFT and after >= LEAST_ODDS

    def _without_article(self, words: list[Word], target: int, shared: Tag) -> list[Word]:
        """An indefinite article that has no form for the new value goes, as in `a cat` and `cats`."""
        for at in range(target - 1, -1, -1) if features_of(shared).get("number") == {"plur"} else ():
            has, tags = features_of(words[at].tag), self.morphology.attested_tags(words[at].lemma)
            if (
                has.get("definite") == {"ind"}
                and has.get(POS) == {"det"}
                and not any(own.satisfies(shared) for own in tags)
            ):
                return [*words[:at], replace(words[at], form=""), *words[at + 1 :]]
            if has.get(POS) not in ({"adj"}, {"adv"}, {"noun"}) and has.get("verbform") != {"part"}:
                break
        return words

    def _shares(self, questions: Sequence[tuple[Sequence[Word], int, Sequence[Tag]]]) -> list[dict[Tag, float]]:
        """For each context, the probabilities of these tags at one position."""
        tagset, results = self.morphology.tagset, []
        queries = [Query(words, {at: np.array([tagset.numbers[tag] for tag in tags])}) for words, at, tags in questions]
        for (_, at, _), scores in zip(questions, self.scorer.score(queries), strict=True):
            nodes = scores.trellis.at(at)
            results.append(
                {
                    tagset.tags[number]: max(share, TINY)
                    for number, share in zip(
                        scores.tags[nodes].tolist(), scores.trellis.marginals()[nodes].tolist(), strict=True
                    )
                }
            )
        return results

    def _respelled(self, words: Sequence[Word], at: int, tag: Tag) -> Word:
        """In a closed class, a tag that the lemma lacks may be another's: `they` for `she`."""
        word, morphology = words[at], self.morphology
        lemma = word.lemma
        if tag.pos not in morphology.paradigms.open_classes and tag not in morphology.attested_tags(lemma):
            owners = morphology.lemmas_with(tag)
            lemma = owners[0] if features_of(tag).get(POS) == {"pron"} and owners else lemma
        forms = [own.form for own in morphology.generate(lemma, [tag])[0]]
        slot = Sentence((*words[:at], replace(word, lemma=lemma), *words[at + 1 :]))
        fit = self.bound_forms.fit(Sentence(tuple(words)), at, word.form)
        form = max(
            forms,
            key=lambda own: (self.bound_forms.fit(slot, at, own) >= 0, self.bound_forms.fit(slot, at, own) == fit),
        )
        return replace(word, form=form, lemma=lemma, tag=tag)

    def _written(self, old: Sentence, new: Sentence) -> Sentence:
        """With the old words' letter case and spacing. A word whose form is gone is left out."""
        alphabet, words, first = self.morphology.alphabet, list(new.words), first_word(old)
        touched = {
            at
            for at, (one, two) in enumerate(zip(old, new, strict=True))
            if alphabet.lower(normalize(one.form)) != alphabet.lower(normalize(two.form))
        }
        for at, word in enumerate(old):
            form, has_own_capital = (
                words[at].form,
                word.lemma[:1].isupper() or self.morphology.habits.takes_capital(word.lemma, word.tag.pos),
            )
            if at not in touched:
                form = word.form
            elif in_capitals(word.form) and not in_capitals(word.lemma):
                form = alphabet.apply(Casing.UPPER, form)
            elif (
                word.form[0].isupper() and form.islower() and (at == first or len(word.form) > 1 or not has_own_capital)
            ):
                form = alphabet.apply(Casing.CAPITAL, form)
            if at == first + 1 and not words[first].form and old.words[first].form[0].isupper() and form.islower():
                form = alphabet.apply(Casing.CAPITAL, form)
            words[at] = replace(words[at], form=form)
        kept = [own for own in old.multiword_tokens if touched.isdisjoint(range(own.start, own.stop))]
        opened = replace(
            new,
            words=tuple(replace(word, form="") if at in touched else word for at, word in enumerate(words)),
            multiword_tokens=tuple(kept),
        )
        contracted = self.contractions.applied(replace(opened, words=tuple(words)), self.contractions.places(opened))
        return replace(
            contracted,
            words=tuple(Word(form, space_after=space) for form, space, _ in contracted.tokens() if form),
            multiword_tokens=(),
        )
