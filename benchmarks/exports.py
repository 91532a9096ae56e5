"""Run each tool on a model's export: python benchmarks/exports.py TEST.conllu [MODEL [TARGET...]]

For each target it prints the export's time and size, and how many queries the tool answers differently from the model.
"""

import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import fstmorph
from tests.support import tools

# The sizes of the samples that the tools are asked about.
SAMPLED_WORDS = 1500
SAMPLED_SENTENCES = 300
# How much is printed of the answers that differ.
SHOWN_DIFFERENCES = 2
SHOWN_CHARACTERS = 900


def sample_words(model, sentences):
    """Return a seeded sample of the distinct words that are all letters, and whose tag the model knows."""
    words = set()
    for sentence in sentences:
        words.update(word for word in sentence.words if word.form.isalpha() and model.tagset.find(str(word.tag)))
    return random.Random(0).sample(sorted(words, key=repr), SAMPLED_WORDS)


def check_export(model, target, folder, alphabet, queries_by_machine):
    start = time.perf_counter()
    fstmorph.export(model, target, folder, alphabet=alphabet)
    megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
    print(f"{target}: {time.perf_counter() - start:.0f} s, {megabytes:.0f} MB", flush=True)
    for machine, queries in queries_by_machine.items():
        differences = tools.differences(model, target, folder, machine, queries)
        examples = str(differences[:SHOWN_DIFFERENCES])[:SHOWN_CHARACTERS] if differences else ""
        print(f"  {machine}: {len(differences)} differ", examples, flush=True)


def main():
    model = fstmorph.load(sys.argv[2] if len(sys.argv) > 2 else None)
    sentences = list(fstmorph.read_sentences(sys.argv[1]))
    targets = sys.argv[3:] or tools.RUNNERS

    words = sample_words(model, sentences)
    queries_by_machine = {
        "analyzer": sorted({word.form for word in words}),
        "generator": sorted({f"{word.lemma}+{word.tag}" for word in words}),
        "tokenizer": [sentence.text.strip() for sentence in sentences if sentence.text.isascii()][:SAMPLED_SENTENCES],
    }
    unseen_count = sum(not model.lookup(form, guess=False) for form in queries_by_machine["analyzer"])
    print({machine: len(queries) for machine, queries in queries_by_machine.items()}, f"{unseen_count} unseen forms")

    alphabet = "".join(word.form + word.lemma for word in words)
    for target in targets:
        with tempfile.TemporaryDirectory() as folder:
            check_export(model, target, Path(folder), alphabet, queries_by_machine)


if __name__ == "__main__":
    main()
