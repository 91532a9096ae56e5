"""The distinct words of a corpus, with their counts."""

from collections import Counter
from collections.abc import Mapping, Sequence

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag


def tags_of(sentences: Sequence[Sentence]) -> list[Tag]:
    """The commonest first."""
    return [tag for tag, _ in Counter(word.tag for sentence in sentences for word in sentence.words).most_common()]


def entries_of(sentences: Sequence[Sentence], tags: Sequence[Tag] = ()) -> Counter[Entry]:
    """As they were written, but with the spelling that `tags` have, as UniMorph's order is free."""
    spelled = {tag: tag for tag in tags}
    return Counter(
        Entry(normalize(word.lemma), spelled.get(word.tag, word.tag), normalize(word.form))
        for sentence in sentences
        for word in sentence.words
        if word.lemma and word.form
    )


def base_forms(written: Mapping[Entry, int], alphabet: Alphabet) -> Counter[Entry]:
    """A spelling that no casing explains stays if it is the usual one (`McAfee`), and not if a slip (`ARe`)."""
    base: Counter[Entry] = Counter()
    for entry, count in written.items():
        base[entry._replace(form=alphabet.base_form(entry.lemma, entry.form))] += count
    for entry in list(base):
        plain = entry._replace(form=alphabet.in_case_of(entry.lemma, alphabet.lower(entry.form)))
        if base[plain] > base[entry]:
            base[plain] += base.pop(entry)
    return base
