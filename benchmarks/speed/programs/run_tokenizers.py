"""run_tokenizers.py fstmorph|spacy|blingfire FILE [warm]

It prints each line's words. With `warm`, it prints the seconds that a second pass over the lines takes instead.
"""

import sys
import time


def load_tokenizer(tool):
    """Return a tool's function from a line to its words. Only that tool is imported, as the process is timed."""
    if tool == "spacy":
        import spacy

        tokenizer = spacy.blank("en").tokenizer
        return lambda line: [token.text for token in tokenizer(line)]
    if tool == "blingfire":
        import blingfire

        return lambda line: blingfire.text_to_words(line).split(" ")
    import fstmorph

    return fstmorph.load().tokenizer.words


def time_pass(tokenize, lines):
    start = time.perf_counter()
    for line in lines:
        tokenize(line)
    return time.perf_counter() - start


def main(tool, path, warm=""):
    tokenize = load_tokenizer(tool)
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        lines = filter(None, map(str.strip, file))
        if warm:
            lines = list(lines)
            time_pass(tokenize, lines)
            print(time_pass(tokenize, lines))
        else:
            sys.stdout.writelines(" ".join(tokenize(line)) + "\n" for line in lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
