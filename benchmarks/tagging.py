"""The HMM beside its baseline, and what EM does with no tags: python benchmarks/tagging.py TREEBANK [dev|test]

For EM, the training file's distinct words make a table, and its text is read without tags.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import fstmorph
from fstmorph import Sentence, Word

EM_ITERATIONS = (1, 4, 16)


def words_of(sentences):
    return [word for sentence in sentences for word in sentence]


def without_annotation(sentences):
    """Return the sentences with only their forms and spaces."""
    return [
        Sentence(tuple(Word(word.form or "_", space_after=word.space_after) for word in sentence))
        for sentence in sentences
    ]


def without_layout(sentences):
    """Return the sentences with only their forms, lemmas and tags."""
    return [Sentence(tuple(Word(word.form, word.lemma, word.tag) for word in sentence)) for sentence in sentences]


def most_frequent_tags(train, test):
    """Tag each test word with its form's commonest tag, and an unseen one with the commonest among forms seen once."""
    tag_counts_by_form = defaultdict(Counter)
    for word in words_of(train):
        tag_counts_by_form[word.form][word.tag] += 1
    rare_tag_counts = Counter()
    for tag_counts in tag_counts_by_form.values():
        if tag_counts.total() == 1:
            rare_tag_counts.update(tag_counts)

    tags = []
    for word in words_of(test):
        [(commonest_tag, _)] = tag_counts_by_form.get(word.form, rare_tag_counts).most_common(1)
        tags.append(commonest_tag)
    return tags


def model_tags(model, test):
    return [word.tag for word in words_of(model.analyze(without_annotation(test)))]


def compile_table(sentences):
    """Compile a table of the distinct words whose lemma and form are all letters."""
    words = [word for word in words_of(sentences) if word.lemma.isalpha() and word.form.isalpha()]
    rows = {f"{word.lemma}\t{word.form}\t{word.tag}\n" for word in words}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.tsv")
        path.write_text("".join(sorted(rows)), "utf-8")
        return fstmorph.compile(path)


def print_accuracies(tagger_name, tags, test):
    """Print a table's row with the percentages of right parts of speech and of right whole tags."""
    pairs = list(zip(tags, words_of(test), strict=True))
    right_pos = sum(tag.pos == gold.tag.pos for tag, gold in pairs)
    right_tags = sum(tag == gold.tag for tag, gold in pairs)
    print(f"| {tagger_name} | {100 * right_pos / len(pairs):.1f} | {100 * right_tags / len(pairs):.1f} |", flush=True)


def main():
    treebank = sys.argv[1]
    train = list(fstmorph.read_sentences(treebank))
    test = list(fstmorph.read_sentences(treebank, part=sys.argv[2] if len(sys.argv) > 2 else "dev"))

    print("| Tagger | UPOS | Whole tag |")
    print("|---|---|---|")
    print_accuracies("Most frequent tag", most_frequent_tags(train, test), test)
    model = fstmorph.train(without_layout(train), scorer="hmm", progress=False)
    print_accuracies("HMM", model_tags(model, test), test)

    table = compile_table(train)
    untagged = without_annotation(train)
    for iterations in EM_ITERATIONS:
        model = fstmorph.train(untagged, grammar=table, scorer="hmm", epochs=iterations, progress=False)
        print_accuracies(f"EM, {iterations} iterations", model_tags(model, test), test)
    print(model.about["training"])


if __name__ == "__main__":
    main()
