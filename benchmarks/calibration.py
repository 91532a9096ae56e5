"""How well slot marginals match accuracy: python benchmarks/calibration.py PLOT.svg (NAME MODEL TEST)...

Each word is hidden in turn, and the probability of its likeliest form, and of its likeliest tag, is set against how
often that is right. The model `-` is the bundled one.
"""

import sys
from collections import defaultdict
from typing import NamedTuple

import matplotlib.pyplot as plt
import numpy as np

import fstmorph
from fstmorph import Sentence, Word
from fstmorph.context.batching import chunks
from fstmorph.lattice.tables import choices_at
from fstmorph.runtime.unicode import normalize

# Probabilities are grouped into so many bins of equal width.
BIN_COUNT = 15
# A bin with fewer slots is too noisy to plot, by our judgement. It still counts towards the error.
MIN_PLOTTED_SLOTS = 20


class Prediction(NamedTuple):
    probability: float
    is_right: bool


class Bins(NamedTuple):
    """Arrays with an entry for each bin that is not empty."""

    sizes: np.ndarray
    mean_probabilities: np.ndarray
    accuracies: np.ndarray


def hidden_in_turn(path):
    """Yield, for each word that has a lemma, its position and itself, and its sentence with a slot in its place."""
    for sentence in fstmorph.read_sentences(path, part="test"):
        bare_words = [Word(word.form or "_") for word in sentence.words]
        for position, word in enumerate(sentence.words):
            if word.lemma:
                masked = Sentence((*bare_words[:position], Word("", word.lemma), *bare_words[position + 1 :]))
                yield (position, word), masked


def predict_form(lattice, position, gold):
    likeliest_form, probability = next(iter(lattice.form_probabilities()[position].items()))
    return Prediction(probability, likeliest_form == normalize(gold.form))


def predict_tag(lattice, position, gold):
    probabilities = defaultdict(float)
    for choice in choices_at(lattice, position):
        probabilities[choice.tag] += choice.probability
    likeliest_tag = max(probabilities, key=probabilities.get)
    return Prediction(probabilities[likeliest_tag], likeliest_tag == gold.tag)


def predictions_by_kind(model, path):
    """Return the model's prediction of each hidden word's form, and of its tag."""
    forms = []
    tags = []
    for chunk in chunks(hidden_in_turn(path)):
        hidden_words, sentences = zip(*chunk, strict=True)
        for (position, gold), lattice in zip(hidden_words, model.parts.decoder.lattices(list(sentences)), strict=True):
            forms.append(predict_form(lattice, position, gold))
            tags.append(predict_tag(lattice, position, gold))
    return {"forms": forms, "tags": tags}


def binned(predictions):
    probabilities = np.array([prediction.probability for prediction in predictions], dtype=float)
    is_right = np.array([prediction.is_right for prediction in predictions])
    bin_numbers = np.minimum(probabilities * BIN_COUNT, BIN_COUNT - 1).astype(int)
    members = [bin_numbers == number for number in np.unique(bin_numbers)]
    return Bins(
        sizes=np.array([is_member.sum() for is_member in members]),
        mean_probabilities=np.array([probabilities[is_member].mean() for is_member in members]),
        accuracies=np.array([is_right[is_member].mean() for is_member in members]),
    )


def expected_calibration_error(bins):
    """Return the gap between a bin's mean probability and its accuracy, averaged over the slots."""
    return np.average(abs(bins.mean_probabilities - bins.accuracies), weights=bins.sizes)


def main():
    plot_path, *runs = sys.argv[1:]
    figure, panels = plt.subplots(1, 2, figsize=(8, 4), sharey=True, layout="constrained")
    for name, folder, test_path in zip(runs[0::3], runs[1::3], runs[2::3], strict=True):
        model = fstmorph.load(None if folder == "-" else folder)
        for panel, (kind, predictions) in zip(panels, predictions_by_kind(model, test_path).items(), strict=True):
            bins = binned(predictions)
            error = expected_calibration_error(bins)
            print(f"{name} {kind}: expected calibration error {error:.4f} over {len(predictions):,} slots", flush=True)
            is_plotted = bins.sizes >= MIN_PLOTTED_SLOTS
            panel.plot(bins.mean_probabilities[is_plotted], bins.accuracies[is_plotted], "o-", markersize=4, label=name)
            panel.set(title=kind.capitalize(), xlabel="Probability of the likeliest", xlim=(0, 1), ylim=(0, 1))
    for panel in panels:
        panel.axline((0, 0), slope=1, color="grey", linestyle=":", label="Perfect")
    panels[0].set_ylabel("Share that are right")
    panels[0].legend()
    plt.rcParams["svg.fonttype"] = "none"  # text stays text, and is not drawn as outlines
    figure.savefig(plot_path, metadata={"Date": None})


if __name__ == "__main__":
    main()
