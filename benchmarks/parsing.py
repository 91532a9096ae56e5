"""The bundled parser's accuracy from raw text, by the CoNLL 2018 scorer: python benchmarks/parsing.py TREEBANK

The raw text is the test file's `# text` lines, with a space between sentences and a blank line between paragraphs.
The scorer is in `udtools`, which comes with the `test` extra.
"""

import io
import subprocess
import sys
from pathlib import Path

import conllu
from data_files import find_file
from udtools import udeval

from fstmorph.runtime.files import read_lines

MEASURES = ("Words", "Sentences", "UPOS", "UAS", "LAS")


def raw_text(gold):
    """Return the running text of a treebank, given its CoNLL-U."""
    paragraphs = []
    for sentence in conllu.parse(gold):
        starts_paragraph = any(name.startswith(("newpar", "newdoc")) for name in sentence.metadata)
        if starts_paragraph or not paragraphs:
            paragraphs.append([])
        paragraphs[-1].append(sentence.metadata["text"])
    return "".join(" ".join(sentences) + "\n\n" for sentences in paragraphs)


def analyzed(text):
    """Return the CoNLL-U that `fstmorph analyze` writes for a text."""
    command = [sys.executable, "-m", "fstmorph", "analyze"]
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def main():
    gold = "".join(line for _, line in read_lines(find_file(Path(sys.argv[1]), "test")))
    system = analyzed(raw_text(gold))
    scores = udeval.evaluate(
        udeval.load_conllu(io.StringIO(gold), "gold", {}), udeval.load_conllu(io.StringIO(system), "system", {})
    )
    print("| " + " | ".join(MEASURES) + " |")
    print("|---" * len(MEASURES) + "|")
    print("| " + " | ".join(f"{100 * scores[measure].f1:.1f}" for measure in MEASURES) + " |")


if __name__ == "__main__":
    main()
