"""How well slot marginals match accuracy: python benchmarks/calibration.py PLOT.svg (NAME MODEL TEST)...

Each word is hidden in turn. The model `-` is the bundled one.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np

import fstmorph
from fstmorph import Sentence, Word
from fstmorph.context.decoding import chunks
from fstmorph.lattice.tables import choices_at
from fstmorph.runtime.unicode import normalize

BINS = 15


def hidden_in_turn(path):
    for sentence in fstmorph.read_sentences(path, part="test"):
        forms = [Word(word.form or "_") for word in sentence.words]
        for at, word in enumerate(sentence.words):
            if word.lemma:
                yield (at, word), Sentence((*forms[:at], Word("", word.lemma), *forms[at + 1 :]))


def outcomes(model, path):
    """For forms and for tags, the likeliest one's probability and whether it is right."""
    forms, tags = [], []
    for chunk in chunks(hidden_in_turn(path)):
        for ((at, word), _), lattice in zip(chunk, model.decoder.lattices([own for _, own in chunk]), strict=True):
            form, probability = next(iter(lattice.form_probabilities()[at].items()))
            forms.append((probability, form == normalize(word.form)))
            totals = {}
            for choice in choices_at(lattice, at):
                totals[choice.tag] = totals.get(choice.tag, 0) + choice.probability
            tags.append((max(totals.values()), max(totals, key=totals.get) == word.tag))
    return {"forms": np.array(forms), "tags": np.array(tags)}


def binned(pairs):
    """Each bin's count, mean probability and accuracy."""
    bins = np.minimum(pairs[:, 0] * BINS, BINS - 1).astype(int)
    return np.array([((bins == own).sum(), *pairs[bins == own].mean(0)) for own in np.unique(bins)]).T


def main():
    figure, panels = plt.subplots(1, 2, figsize=(8, 4), sharey=True, layout="constrained")
    for name, folder, path in zip(*[iter(sys.argv[2:])] * 3, strict=True):
        model = fstmorph.load(None if folder == "-" else folder)
        for panel, (kind, pairs) in zip(panels, outcomes(model, path).items(), strict=True):
            counts, stated, accuracy = binned(pairs)
            error = counts @ abs(stated - accuracy) / counts.sum()
            print(f"{name} {kind}: expected calibration error {error:.4f} over {len(pairs):,} slots", flush=True)
            panel.plot(stated[counts >= 20], accuracy[counts >= 20], "o-", markersize=4, label=name)
            panel.set(title=kind.capitalize(), xlabel="Probability of the likeliest", xlim=(0, 1), ylim=(0, 1))
    for panel in panels:
        panel.axline((0, 0), slope=1, color="grey", linestyle=":", label="Perfect")
    panels[0].set_ylabel("Share that are right")
    panels[0].legend()
    plt.rcParams["svg.fonttype"] = "none"
    figure.savefig(sys.argv[1], metadata={"Date": None})


if __name__ == "__main__":
    main()
