"""The words of each side as a translator holds them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from fstmorph.context.agreement import AGREEING
from fstmorph.morphology import Morphology
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import POS, features_of, meanings
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

SHORTEST_PART, LONGEST_LINK, LONGEST_SPLIT = 4, 2, 60
Target = str | tuple[str, str]  # a word, or a slot's lemma and constraint


def source_word(word: str) -> str:
    return Alphabet().lower(normalize(word))


def known_parts(word: str, counts: Mapping[str, int]) -> list[str]:
    """An unknown word as the fewest known ones, as `hausboote` is `haus boot` (Koehn and Knight 2003). Else itself."""
    if word in counts or len(word) > LONGEST_SPLIT:
        return [word]
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for start in (start for start in range(len(word)) if start in best):
        for stop in range(start + SHORTEST_PART, len(word) + 1):
            for dropped in (
                range(min(LONGEST_LINK, len(word) - stop) + 1) if (part := word[start:stop]) in counts else ()
            ):
                found = best[start][0] + 2 + dropped / 2 + 1 / counts[part], [*best[start][1], part]
                best[stop + dropped] = min(found, best.get(stop + dropped, found))
    return best.get(len(word), (0, [word]))[1]


def in_usual_case(sentences: Sequence[Sequence[str]]) -> list[list[str]]:
    """Each word as it is mostly written inside a sentence."""
    seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for words in sentences:
        for at, word in enumerate(words):
            seen[source_word(word)][normalize(word) if at else source_word(word)] += 100 if at else 1
    usual = {key: own.most_common(1)[0][0] for key, own in seen.items()}
    return [[usual[source_word(word)] for word in words] for words in sentences]


def as_slots(sentences: Sequence[Sequence[str]], model: Model) -> Iterator[list[Target]]:
    """A word becomes a slot if its lemma has other forms, and the model can make this one again.

    The slot keeps what the source must tell, such as tense or a noun's number, and leaves agreement to the inflector.
    """

    if not isinstance(morphology := model.morphology, Morphology):
        raise InputError("slots need a model that was trained on a corpus, and this one is a grammar alone.")

    @lru_cache(None)
    def target(form: str, lemma: str, tag: Tag) -> Target:
        forms = {own.form for own in morphology.generate(lemma, [tag])[0]} if form.isalpha() and tag.features else ()
        is_nominal = not features_of(tag).get(POS, frozenset()).isdisjoint(("noun", "propn", "pron"))
        kept = [
            part for part in (tag.pos, *tag.features) if part and (is_nominal or meanings(part)[0][0] not in AGREEING)
        ]
        if form not in forms or len({own.form for own in morphology.entries(lemma)} | {form, lemma}) < 2:
            return form
        return lemma, ("|" if model.tagset.values else ";").join(kept)

    analyzed = model.analyze(Sentence(tuple(map(Word, words))) for words in sentences)
    return ([target(word.form, word.lemma, word.tag) for word in sentence] for sentence in analyzed)
