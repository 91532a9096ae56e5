"""The HMM beside its baseline, and what EM does with no tags: python benchmarks/tagging.py TREEBANK [dev|test]

For EM, the training file's distinct words make a table, and its text is read without tags.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import fstmorph
from fstmorph import Sentence, Word


def accuracies(gold, tags):
    pairs = list(zip((word.tag for sentence in gold for word in sentence), tags, strict=True))
    hits = (sum(one.pos == two.pos for one, two in pairs), sum(one == two for one, two in pairs))
    return " | ".join(f"{100 * count / len(pairs):.1f}" for count in hits)


def bare(sentences):
    return [Sentence(tuple(Word(word.form or "_", space_after=word.space_after) for word in own)) for own in sentences]


def main():
    train = list(fstmorph.read_sentences(sys.argv[1]))
    gold = list(fstmorph.read_sentences(sys.argv[1], part=sys.argv[2] if sys.argv[2:] else "dev"))
    seen = defaultdict(Counter)
    for word in (word for sentence in train for word in sentence):
        seen[word.form][word.tag] += 1
    unseen = Counter(next(iter(own)) for own in seen.values() if own.total() == 1)
    commonest = ((seen.get(word.form) or unseen).most_common(1)[0][0] for own in gold for word in own)
    print("| Tagger | UPOS | Whole tag |\n|---|---|---|\n| Most frequent tag |", accuracies(gold, commonest), "|")

    def report(name, model):
        print(
            f"| {name} |",
            accuracies(gold, (word.tag for own in model.analyze(bare(gold)) for word in own)),
            "|",
            flush=True,
        )

    plain = [Sentence(tuple(Word(word.form, word.lemma, word.tag) for word in own)) for own in train]
    report("HMM", fstmorph.train(plain, scorer="hmm", progress=False))
    with tempfile.TemporaryDirectory() as folder:
        rows = {
            f"{word.lemma}\t{word.form}\t{word.tag}\n"
            for own in train
            for word in own
            if word.lemma.isalpha() and word.form.isalpha()
        }
        Path(folder, "table.tsv").write_text("".join(sorted(rows)), "utf-8")
        table = fstmorph.compile(Path(folder, "table.tsv"))
    for iterations in (1, 4, 16):
        model = fstmorph.train(bare(train), grammar=table, scorer="hmm", epochs=iterations, progress=False)
        report(f"EM, {iterations} iterations", model)
    print(model.about["training"])


if __name__ == "__main__":
    main()
