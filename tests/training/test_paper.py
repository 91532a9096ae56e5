"""The preset that follows Vylomova et al. 2019."""

import itertools

import pytest
import torch

import fstmorph
from fstmorph.training.paper import loss
from tests.support import toy


def test_the_paper_s_likelihood_equals_enumeration():
    torch.manual_seed(0)
    nodes, transitions, tags = torch.randn(1, 4, 3), torch.randn(3, 3), (2, 0, 1, 1)

    def score(path):
        return sum(nodes[0, at, tag] for at, tag in enumerate(path)) + sum(
            transitions[pair] for pair in itertools.pairwise(path)
        )

    total = torch.stack([score(path) for path in itertools.product(range(3), repeat=4)]).logsumexp(0)
    assert float(loss(nodes, transitions, torch.tensor([tags]))) == pytest.approx(float(total - score(tags)), abs=1e-4)


@pytest.mark.slow
def test_the_paper_s_preset_takes_one_path_and_inflects_it_greedily(run, fails, treebank, tmp_path):
    assert run("train", treebank, "--preset", "paper", "--epochs", 12, "-o", tmp_path / "m", "-q").code == 0
    model, verb = fstmorph.load(tmp_path / "m"), toy.VERBS[0]
    [only] = model.lattice(f"Ayer un mus {{{verb}}}.").nbest(5)
    assert (only.text, only.slots[0].source) == (f"Ayer un mus {verb}di.", "neural")
    assert model.analyze("Un mus")[0].words[1].tag.pos == "NOUN"
    assert "only one is paper" in fails("train", treebank, "--preset", "best", "-o", tmp_path / "n")
