"""`check` on a treebank's text: python benchmarks/checking.py FILE [--genres A,B] [--most N] [--model FOLDER]

It counts the findings in the text as it is, and prints each. Then it spoils one word in each sentence, by giving a
finite verb or a determiner its other number, and counts how many sentences come back whole.
Genres are those in the IDs of GUM's sentences.
"""

import argparse
import gzip
import random

import conllu

import fstmorph

EDITED_GENRES = "academic,bio,news,textbook,voyage"
OTHER_NUMBER = {"Sing": "Plur", "Plur": "Sing"}


def spoiled(model, sentence, chance):
    """Return a sentence's text with one agreeing word in its other number, or None if it has no such word."""
    text = sentence.metadata["text"]
    changes = []
    for token in sentence:
        features = token["feats"] or {}
        agrees = token["upos"] == "DET" or (features.get("Mood") == "Ind" and features.get("Person") == "3")
        if agrees and features.get("Number") in OTHER_NUMBER and text.count(f" {token['form']} ") == 1:
            wanted = {**features, "Number": OTHER_NUMBER[features["Number"]]}
            constraint = "|".join([token["upos"], *(f"{name}={value}" for name, value in wanted.items())])
            try:
                forms = model.generate(token["lemma"], constraint)
            except fstmorph.InputError:
                continue
            if forms and forms[0].form != token["form"]:
                changes.append(text.replace(f" {token['form']} ", f" {forms[0].form} "))
    return chance.choice(changes) if changes else None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--genres", default=EDITED_GENRES)
    parser.add_argument("--most", type=int)
    parser.add_argument("--model")
    options = parser.parse_args()
    model = fstmorph.load(options.model)
    with (gzip.open if options.file.endswith(".gz") else open)(options.file, "rt", encoding="utf-8") as file:
        sentences = [
            one for one in conllu.parse_incr(file) if one.metadata["sent_id"].split("_")[1] in options.genres.split(",")
        ]
    chance = random.Random(0)
    sentences = chance.sample(sentences, min(len(sentences), options.most or len(sentences)))
    texts = [sentence.metadata["text"] for sentence in sentences]

    count = 0
    for text, findings in zip(texts, model.check(texts), strict=True):
        for finding in findings:
            count += 1
            print(f"{text[: finding.start][-60:]}[{finding.text} -> {finding.correction}]{text[finding.end :][:40]}")
    print(f"{count} findings in {len(texts)} sentences, which is {50 * count / len(texts):.2f} in 50.")
    pairs = [
        (wrong, right) for one, right in zip(sentences, texts, strict=True) if (wrong := spoiled(model, one, chance))
    ]
    mended = sum(model.fix(wrong) == right for wrong, right in pairs)
    print(f"{mended} of {len(pairs)} spoiled sentences are corrected, which is {100 * mended / len(pairs):.1f}%.")


if __name__ == "__main__":
    main()
