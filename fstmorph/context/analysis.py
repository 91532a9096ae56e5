"""The analyzer: from written words to their lemmas and tags, as the best guess or as a lattice of all."""

from collections.abc import Iterator, Sequence
from dataclasses import field, replace
from itertools import chain, compress, islice

from fstmorph.context.agreement.parser import DependencyParser
from fstmorph.context.interfaces import Tagger
from fstmorph.context.scorers import Scores
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.morphology.familiarity import LanguageWatch
from fstmorph.runtime.frozen import frozen
from fstmorph.text.contractions import Contractions
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset


@frozen(eq=False)
class Analyzer:
    """Analyzes for every kind of model. It goes by the forms alone, whatever lemmas and tags the words have."""

    tagger: Tagger
    tagset: Tagset
    language_watch: LanguageWatch
    contractions: Contractions = field(default_factory=Contractions)

    def best(self, forms: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        """Return the best lemma and tag of each word of these sentences, in one list of each."""
        self.language_watch.see(chain.from_iterable(forms))
        return self.tagger.best(forms)

    def analyzed(self, sentences: Sequence[Sentence], parser: DependencyParser | None = None) -> Iterator[Sentence]:
        """Yield each sentence with the best lemma and tag on every word and, given a parser, its head and relation."""
        lemmas, tags = self.best([forms for sentence in sentences for forms in _forms(sentence)])
        old_words = [word for sentence in sentences for word in sentence.words]
        if parser:
            lengths = [len(sentence.words) for sentence in sentences]
            heads, relations = parser.parse_all([word.form for word in old_words], tags, lengths)
            new_words = map(Word.parsed, old_words, lemmas, tags, heads, relations)
        else:
            new_words = map(Word.analyzed, old_words, lemmas, tags)
        for sentence in sentences:
            words = islice(new_words, len(sentence.words))
            yield replace(sentence, words=tuple(words))

    def analyzed_text(
        self, sentences: Sequence[Sentence], parser: DependencyParser | None = None
    ) -> Iterator[Sentence]:
        """Analyze what the tokenizer has given. A token that only its context shows to be two words is parted first."""
        homographs = self.contractions.homographs
        has_homograph = [bool(homographs) and any(word.form.lower() in homographs for word in one) for one in sentences]
        tagged = self.analyzed(list(compress(sentences, has_homograph)))
        parted = [
            self.contractions.with_homographs_parted(sentence, [word.tag for word in next(tagged)]) if has else sentence
            for sentence, has in zip(sentences, has_homograph, strict=True)
        ]
        return self.analyzed(parted, parser)

    def lattice(self, sentence: Sentence) -> Lattice:
        """Return all the lemmas and tags that the sentence's words could have, weighed."""
        if not sentence.words:
            return Lattice(sentence, Scores.joined([]).trellis, (), {}, self.tagset, is_analysis=True)
        return next(self.lattices([sentence]))

    def lattices(self, sentences: Sequence[Sentence]) -> Iterator[Lattice]:
        """Yield the `lattice` of each sentence. None may be empty."""
        if not sentences:
            return
        whole, tags, lemmas = self.tagger.analyses([forms for sentence in sentences for forms in _forms(sentence)])
        start = 0
        for sentence in sentences:
            stop = start + len(sentence.words)
            slots = {at - start: SlotForms.collect(lemmas[whole.nodes_at(at)]) for at in range(start, stop)}
            own_tags = tuple(tags[whole.node_starts[start] : whole.node_starts[stop]])
            yield Lattice(sentence, whole.between(start, stop), own_tags, slots, self.tagset, is_analysis=True)
            start = stop


def _forms(sentence: Sentence) -> list[list[str]]:
    """Return the forms of each sentence in a line, of which typed text may have several."""
    return [[word.form for word in sentence.words[start:stop]] for start, stop in sentence.spans]
