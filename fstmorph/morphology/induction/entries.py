"""The distinct words of a corpus, with their counts.

`Entry` itself, which is one such word, is defined in `lexicon.py`.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag


def tags_of(sentences: Sequence[Sentence]) -> list[Tag]:
    """Return the distinct tags of the sentences, the commonest first."""
    counts = Counter(word.tag for sentence in sentences for word in sentence.words)
    return [tag for tag, _ in counts.most_common()]


def entries_of(sentences: Sequence[Sentence], tags: Sequence[Tag] = ()) -> Counter[Entry]:
    """Count the words that have a lemma and a form, in the letter case that they were written in.

    UniMorph's features may come in any order, so equal tags can be spelled differently. A tag that is
    among `tags` takes the spelling that it has there.
    """
    respelled = {tag: tag for tag in tags}
    counts: Counter[Entry] = Counter()
    for sentence in sentences:
        for word in sentence.words:
            if word.lemma and word.form:
                tag = respelled.get(word.tag, word.tag)
                counts[Entry(normalize(word.lemma), tag, normalize(word.form))] += 1
    return counts


def base_forms(written: Mapping[Entry, int], alphabet: Alphabet) -> Counter[Entry]:
    """Count the entries without the capitals that their place in a text gave them: `Are` and `ARE` count as `are`.

    A spelling that no casing explains stays if it is the usual one (`McAfee`), and not if it is a slip (`ARe`).
    """
    counts: Counter[Entry] = Counter()
    for entry, count in written.items():
        counts[entry._replace(form=alphabet.base_form(entry.lemma, entry.form))] += count
    for entry in list(counts):
        in_lemma_case = entry._replace(form=alphabet.in_case_of(entry.lemma, alphabet.lower(entry.form)))
        if counts[in_lemma_case] > counts[entry]:
            counts[in_lemma_case] += counts.pop(entry)
    return counts
