"""Exported lattices hold what `Lattice` answers."""

import math
import shutil
from collections import defaultdict
from typing import NamedTuple

import pytest

import fstmorph
from tests.support.tools import shell

pytestmark = pytest.mark.slow
needs_openfst = pytest.mark.skipif(not shutil.which("farextract"), reason="OpenFst's tools aren't installed")


class PrintedArc(NamedTuple):
    """A line of fstprint's output, which leaves out a weight of zero."""

    source: str
    target: str
    node: str
    form: str
    cost: str = "0"

    @property
    def tag(self):
        """The tag in a node's symbol, which is `position:word+TAG`, perhaps with `#` and a number after it."""
        _, _, numbered_tag = self.node.rpartition("+")
        tag, _, _ = numbered_tag.partition("#")
        return tag


def best_path(command, folder):
    """Return the arcs of the shortest path through the machine that a command writes."""
    *arc_lines, _ = shell(f"{command} | fstshortestpath | fsttopsort | fstprint", folder).splitlines()
    return [PrintedArc(*line.split("\t")) for line in arc_lines]


@needs_openfst
def test_openfst_finds_our_viterbi_path(english, toy_model, tmp_path):
    texts = ["two {cat} {be} sitting", '{she} {blick} "<eps>" {ice cream} \\', "a {big/large} {dog}"]
    ready_made = [*map(english.lattice, texts), english.analysis_lattice("She saw cats.")]
    fstmorph.export(toy_model, "openfst", tmp_path, lattices=[*ready_made, "dua {mus}"])
    for stage in ("tags", "generators", "surfaces"):
        shell(f"farextract --filename_prefix={stage} lattice-{stage}.far", tmp_path)

    for number, lattice in enumerate([*ready_made, toy_model.lattice("dua {mus}")], 1):
        viterbi = lattice.viterbi()
        key = f"s{number:09}"
        for command in (f"fstcompose tags{key} generators{key}", f"cat surfaces{key}"):
            arcs = best_path(command, tmp_path)
            assert [arc.tag for arc in arcs] == [str(tag) for tag in viterbi.tags]
            assert sum(float(arc.cost) for arc in arcs) == pytest.approx(-viterbi.log_probability, abs=1e-3)
            if not lattice.is_analysis:
                assert [arc.form for arc in arcs] == [word.form for word in viterbi.sentence.words]


def probabilities_in_kaldi_text(lines, words_by_number):
    """Return the probability of each text, with its words run together, by following every path."""
    probabilities = defaultdict(float)
    paths = [("0", "", 1.0)]
    for state, text, probability in paths:
        if state in lines:  # a final state is alone on its line
            probabilities[text] += probability
        for line in lines:
            if line.startswith(f"{state}\t"):
                _, target, _, word_number, costs = line.split("\t")
                cost = sum(map(float, costs.split(",")))
                paths.append((target, text + words_by_number[word_number], probability * math.exp(-cost)))
    return dict(probabilities)


def test_kaldi_text_holds_the_whole_distribution(english, toy_model, tmp_path):
    lattice = english.lattice("{ice cream} {be} #0").prune(0.001)
    expected = {}
    for choice in lattice.nbest(1000):
        text = "".join(word.form for word in choice.sentence.words)
        expected[text.replace(" ", "\\x20")] = choice.probability

    fstmorph.export(toy_model, "kaldi", tmp_path, lattices=[lattice])
    table = [line.split(" ") for line in (tmp_path / "lattice-words.txt").read_text("utf-8").splitlines()]
    words_by_number = {number: word for word, number in table}
    key, *lines = (tmp_path / "lattices.txt").read_text("utf-8").removesuffix("\n\n").split("\n")
    assert key == "s000000001 "
    assert probabilities_in_kaldi_text(lines, words_by_number) == pytest.approx(expected, abs=1e-5)
