"""Run each tool on a model's export: python benchmarks/exports.py TEST.conllu [MODEL [TARGET...]]"""

import random
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

import fstmorph
from tests.support import tools

WORDS = 1500


def main():
    model, sentences = fstmorph.load(sys.argv[2] if sys.argv[2:] else None), list(fstmorph.read_sentences(sys.argv[1]))
    words = {
        word for own in sentences for word in own.words if word.form.isalpha() and model.tagset.find(str(word.tag))
    }
    words = random.Random(0).sample(sorted(words, key=repr), WORDS)
    queries = {
        "analyzer": sorted({word.form for word in words}),
        "generator": sorted({f"{word.lemma}+{word.tag}" for word in words}),
        "tokenizer": [own.text.strip() for own in sentences if own.text.isascii()][:300],
    }
    unseen = sum(not model.lookup(form, guess=False) for form in queries["analyzer"])
    print({name: len(own) for name, own in queries.items()}, f"{unseen} unseen forms")
    for target in sys.argv[3:] or tools.RUNNERS:
        with tempfile.TemporaryDirectory() as name:
            start, folder = time.perf_counter(), Path(name)
            fstmorph.export(model, target, folder, alphabet="".join(word.form + word.lemma for word in words))
            megabytes = sum(path.stat().st_size for path in folder.iterdir()) / 1e6
            print(f"{target}: {time.perf_counter() - start:.0f} s, {megabytes:.0f} MB", flush=True)
            for machine, own in queries.items():
                different = tools.differences(model, target, folder, machine, own)
                print(
                    f"  {machine}: {len(different)} differ", str(different[:2])[:900] if different else "", flush=True
                )


if __name__ == "__main__":
    main()
