"""run_tokenizers.py fstmorph|spacy|blingfire FILE [warm]

It prints each line's words. With `warm`, it prints the seconds that a second pass over the lines takes instead.
"""

import sys
import time


def splitter(name):
    if name == "spacy":
        import spacy

        tokenizer = spacy.blank("en").tokenizer
        return lambda line: [token.text for token in tokenizer(line)]
    if name == "blingfire":
        import blingfire

        return lambda line: blingfire.text_to_words(line).split(" ")
    import fstmorph

    return fstmorph.load().tokenizer.words


def main(name, path, warm=""):
    split = splitter(name)
    with open(path, encoding="utf-8") as file:  # noqa: PTH123
        lines = filter(None, map(str.strip, file))
        if not warm:
            sys.stdout.writelines(" ".join(split(line)) + "\n" for line in lines)
            return
        lines = list(lines)
    for _ in range(2):
        start = time.perf_counter()
        for line in lines:
            split(line)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
