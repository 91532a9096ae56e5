"""What each part of a model is worth on dev data: python benchmarks/parts.py (NAME MODEL DEV)...

One part at a time is switched off in the trained model. A sample of the dev set's words is hidden in turn, and then all
the words of its first sentences. The table has the percentage of forms that are right, and then its change. The model
`-` is the bundled one.
"""

import sys
from contextlib import nullcontext
from pathlib import Path
from unittest import mock

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))

import fstmorph
from benchmarks.reports import markdown_table
from benchmarks.sweep import scoring
from fstmorph.context.scorers.crf import pruning
from fstmorph.context.scorers.crf.dictionary import Dictionary
from fstmorph.context.scorers.crf.links import Links
from fstmorph.context.scorers.crf.network import Attention, Head
from fstmorph.context.scorers.crf.scorer import CrfScorer
from fstmorph.context.scorers.crf.usage import Usage
from fstmorph.morphology.inflector.speller import PRIOR, Speller

SAMPLE_SIZE = 6000
SAMPLED_SENTENCES = 400


def with_the_inflector_alone():
    """Weigh a guessed word's forms by the inflector's probabilities, and by nothing else."""
    rank = Speller._rank_jointly

    def ranked(speller, requests):
        weights = dict.fromkeys(PRIOR, 0.0) | {"from_all_sources": 1.0}
        return rank(Speller(speller.morphology, speller.inflector, weights), requests)

    return mock.patch.object(Speller, "_rank_jointly", ranked)


def without_dictionary():
    parts = Dictionary.parts
    return mock.patch.object(Dictionary, "parts", lambda self, texts, _, are_lemmas: parts(self, texts, [], are_lemmas))


def without_controllers():
    linked = Links.linked
    return mock.patch.object(Links, "linked", lambda *given: linked(*given)._replace(part_scores=0))


SWITCHES = {
    "The whole model": nullcontext,
    "The counts of a word's own tags": lambda: mock.patch.object(Head, "with_counts", lambda _, logits, *rest: logits),
    "The dictionary": without_dictionary,
    "Attention to neighbours' features": lambda: mock.patch.object(Attention, "part_scores", return_value=0),
    "The controller's features": without_controllers,
    "Ties": lambda: mock.patch.object(CrfScorer, "ties", return_value=[]),
    "Transitions between tags": lambda: mock.patch.object(pruning, "fill_edges", lambda *given: given[-1].fill(0)),
    "The network's scores of forms": lambda: mock.patch.object(CrfScorer, "form_scores", return_value=None),
    "Of those, the corpus's counts": lambda: mock.patch.object(
        Usage, "of", lambda _, codes, *rest: np.zeros(codes.shape)
    ),
    "The neural inflector": lambda: mock.patch.object(Speller, "_is_open", return_value=False),
    "Its mix with the guesser": with_the_inflector_alone,
}


def accuracy(name, questions):
    # The model is loaded anew, so that nothing cached with another switch is used.
    right, total = scoring.score_forms(fstmorph.load(None if name == "-" else name).parts.decoder, questions)
    return 100 * right / total


def column_of(model, questions):
    accuracies = []
    for switch in SWITCHES.values():
        with switch():
            accuracies.append(accuracy(model, questions))
    whole, *others = accuracies
    return [f"{whole:.1f}", *(f"{other - whole:+.1f}" for other in others)]


def main():
    header = [""]
    columns = []
    for name, model, dev in zip(*(sys.argv[start::3] for start in (1, 2, 3)), strict=True):
        header += [name, "all hidden"]
        columns.append(column_of(model, scoring.hidden_in_turn(dev, SAMPLE_SIZE)))
        columns.append(column_of(model, scoring.hidden_together(dev)[:SAMPLED_SENTENCES]))
    print(markdown_table(header, list(zip(SWITCHES, *columns, strict=True))))


if __name__ == "__main__":
    main()
