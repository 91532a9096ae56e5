"""What the rules for counts do to real text: python benchmarks/counts.py TREEBANK_FILE [MODEL]

In each sentence with a numeral, the nouns soon after it and the finite verbs become slots, with their tense. A slot
counts if the rules change its answer. Those that they make wrong are printed.
"""

import sys

import fstmorph

NOUN_REACH = 4  # words after a numeral


def template_of(sentence, number_words):
    """Return the sentence with slots, and the right form of each. It has none if it has no numeral."""
    pieces = []
    forms = []
    numerals = [at for at, word in enumerate(sentence) if word.tag.pos == "NUM" or word.form.lower() in number_words]
    for position, word in enumerate(sentence):
        is_plain = (
            word.form.isalpha() and word.lemma.isalpha() and word.space_after and "Typo=Yes" not in word.tag.parts
        )
        tense = next((part for part in word.tag.parts if part.startswith("Tense=")), "")
        is_noun = word.tag.pos == "NOUN" and any(0 < position - numeral <= NOUN_REACH for numeral in numerals)
        is_verb = numerals and tense and "Mood=Ind" in word.tag.parts
        if is_plain and word.form.islower() and (is_noun or is_verb):
            pieces.append(f"{{{word.lemma}:{tense if is_verb else ''}}}")
            forms.append(word.form)
        else:
            pieces.append(fstmorph.escape(word.form))
        pieces.append(word.space_after)
    return "".join(pieces).strip(), forms


def main():
    model = fstmorph.load(sys.argv[2] if len(sys.argv) > 2 else None)
    mended = spoiled = slot_count = 0
    for sentence in fstmorph.read_sentences(sys.argv[1]):
        template, forms = template_of(sentence, model.parts.rules.numbers)
        if not forms:
            continue
        try:
            message = model.message(template)
        except fstmorph.InputError:
            continue
        [unruled] = model.parts.decoder.lattices([message.read])
        answers = [
            lattice.best().sentence.words for lattice in (unruled, model.parts.composer.finished(message, unruled))
        ]
        for position, right in zip(message.read.slots, forms, strict=False):
            before, after = (words[position].form for words in answers)
            slot_count += 1
            mended += before != right == after
            if before == right != after:
                spoiled += 1
                context = "".join(
                    word.form + word.space_after for word in answers[1][max(0, position - 8) : position + 5]
                )
                print(f"{right} -> {after}: {context}")
    print(f"Of {slot_count} slots, the rules make {mended} right and {spoiled} wrong.")


if __name__ == "__main__":
    main()
