"""`a` or `an` against pronunciations: python benchmarks/articles.py CMUDICT_FILE TEXT_FILE [MODEL]

It takes each word of the CMU Pronouncing Dictionary that the text has, once as the text mostly writes it and once in
small letters. An article is right if it suits any of the word's pronunciations. Misses are printed.
"""

import gzip
import re
import sys
from collections import Counter, defaultdict

import fstmorph

WORD = re.compile(r"[A-Za-z]+(?:['-][A-Za-z]+)*")


def main():
    articles = defaultdict(set)
    with open(sys.argv[1], encoding="utf-8") as dictionary:  # noqa: PTH123
        for line in dictionary:
            word, first_sound, *_ = line.split()
            articles[word.partition("(")[0]].add("an" if first_sound[0] in "AEIOU" else "a")
    with gzip.open(sys.argv[2], "rt", encoding="utf-8") as text:
        counts = Counter(word for line in text for word in WORD.findall(line) if word.lower() in articles)
    usual = {word.lower(): word for word, _ in reversed(counts.most_common())}

    template = fstmorph.load(sys.argv[3] if len(sys.argv) > 3 else None).template("{a} {$word}")
    for title, words in (("as they are written", list(usual.values())), ("in small letters", list(usual))):
        answers = template.render_all({"word": word} for word in words)
        misses = [answer for answer in answers if answer.split()[0] not in articles[answer.split()[1].lower()]]
        print(", ".join(sorted(misses, key=lambda miss: miss.split()[1].lower())))
        print(
            f"Of {len(words):,} words {title}, {len(misses)} are wrong, "
            f"and {100 - 100 * len(misses) / len(words):.2f}% right."
        )


if __name__ == "__main__":
    main()
