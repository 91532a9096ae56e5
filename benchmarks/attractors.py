"""Agreement on a treebank's dev part, to tune on: python benchmarks/attractors.py TREEBANK MODEL...

A word is hidden and shows its lemma and all its features but those that agree. It counts if its lemma has more than
one such form. A verb's nearest noun is the last noun, name or pronoun before it, and misleads if it has another number.
Natural text has few of those, so the dev part is also recombined, as a training part is.
The model `-` is the bundled one.
"""

import sys
from collections import defaultdict

import fstmorph
from fstmorph import Sentence, Tag, Word
from fstmorph.text.casing import CaseHabits
from fstmorph.text.features import AGREEING, POS, feature_name, features_of, has_value
from fstmorph.training.supplement.recombining import Recombiner

RECOMBINED_WORDS = 30_000
MOST_CASES = 600  # of each group
GROUPS = ("noun", "verb", "misled verb", "recombined misled verb")


def group_of(words, position):
    """Return the group that a word belongs to, or None."""
    tag = words[position].tag
    number = features_of(tag).get("number")
    if not (number and words[position].lemma):
        return None
    if has_value(tag, POS, "noun"):
        for word in reversed(words[:position]):
            if not has_value(word.tag, POS, "adj"):
                counts = has_value(word.tag, POS, "det") and features_of(word.tag).get("number") == number
                return "noun" if counts else None
    if has_value(tag, POS, "verb", "aux") and "mood" in features_of(tag):
        for word in reversed(words[:position]):
            if has_value(word.tag, POS, "noun", "propn", "pron") and "number" in features_of(word.tag):
                return "verb" if features_of(word.tag)["number"] == number else "misled verb"
    return None


def hidden(sentence, position):
    """Return the sentence's forms, with this word as a slot that leaves agreement open."""
    word = sentence.words[position]
    kept = [part for part in word.tag.features if feature_name(part) not in AGREEING]
    words = [Word(shown.form or "_") for shown in sentence]
    words[position] = Word("", word.lemma, Tag.parse("|".join([word.tag.pos, *kept])))
    return Sentence(tuple(words))


def cases_of(dev):
    """Return each group's cases: a sentence with a slot, its position and the right form."""
    recombiner = Recombiner.of(dev, CaseHabits.learn(dev))
    recombined = recombiner.sentences(RECOMBINED_WORDS, seed=0) if recombiner else []
    cases = defaultdict(list)
    for prefix, sentences in (("", dev), ("recombined ", recombined)):
        for sentence in sentences:
            for position, word in enumerate(sentence.words):
                group = group_of(sentence.words, position)
                if group and prefix + group in GROUPS:
                    cases[prefix + group].append((hidden(sentence, position), position, word.form.lower()))
    return cases


def has_a_choice(model, slot):
    best_forms = {}
    try:
        for candidate in model.generate(slot.lemma, str(slot.tag)):
            best_forms.setdefault(candidate.tag, candidate.form)
    except fstmorph.InputError:  # the model lacks one of the features
        return False
    return len(set(best_forms.values())) > 1


def main():
    treebank, *names = sys.argv[1:]
    models = {name: fstmorph.load(None if name == "-" else name) for name in names}
    cases = cases_of(list(fstmorph.read_sentences(treebank, part="dev")))
    for group in GROUPS:
        with_choice = [case for case in cases[group] if has_a_choice(models[names[0]], case[0].words[case[1]])]
        cases[group] = with_choice[:MOST_CASES]

    print("| Model |", " | ".join(f"{group} ({len(cases[group])})" for group in GROUPS), "|")
    for name, model in models.items():
        shares = []
        for group in GROUPS:
            filled = model.inflect([sentence for sentence, _, _ in cases[group]])
            hits = [
                sentence.words[position].form.lower() == form
                for sentence, (_, position, form) in zip(filled, cases[group], strict=True)
            ]
            shares.append(f"{100 * sum(hits) / max(1, len(hits)):.1f}")
        print(f"| {name} |", " | ".join(shares), "|", flush=True)


if __name__ == "__main__":
    main()
