"""The search for the best paths, against the walk that follows them all."""

import random

import numpy as np
import pytest

from fstmorph.fst import IDENTITY
from fstmorph.fst.best_paths import best_paths
from fstmorph.fst.product import Wish
from fstmorph.fst.request import Request
from tests.fst.test_transducer import Arc, Machine
from tests.support.seeds import seeds

TAGS = ["+A", "+B", "+C"]
FLAGS = ["@P.F.x@", "@U.F.y@", "@R.F.x@", "@D.F@", "@C.F@", "@N.G.x@", "@U.G.y@"]


def random_transducer(rng, is_cyclic):
    """Return a transducer. Only an arc with a tag may lead back, so each number of tags has few paths."""
    states = 6
    arcs = []
    for _ in range(22):
        read = rng.choice(["a", "a", "", IDENTITY, *TAGS, *TAGS, rng.choice(FLAGS), rng.choice(FLAGS)])
        source = rng.randrange(states - 1)
        target = rng.randrange(0 if is_cyclic and read in TAGS else source + 1, states)
        written = read if read in (*FLAGS, IDENTITY) else rng.choice(["", "a", "b"])
        arcs.append(Arc(source, read, written, target, 0.0 if is_cyclic else rng.choice([0.0, 0.5, -0.25])))
    return Machine(arcs, [rng.choice([0.0, np.inf]) for _ in range(states - 1)] + [0.0]).transducer()


def search_of(rng, transducer):
    return transducer.symbols.encode(rng.choice(["", "a", "ж", "aa"])), transducer.symbols.mask(TAGS)


@seeds(200)
def test_with_room_for_all_paths_it_gives_them_all(seed):
    rng = random.Random(seed)
    transducer = random_transducer(rng, is_cyclic=False)
    query, is_free = search_of(rng, transducer)
    every_path = transducer.search(Request(query, is_free, echo=True)).paths
    result = best_paths(transducer, query, is_free, [], 10_000)
    assert {path[1:] for path in result.paths} == {path[1:] for path in every_path}
    assert len(result.paths) == len(every_path)
    assert not result.truncated


@seeds(200)
def test_of_endless_paths_it_gives_those_with_the_fewest_symbols(seed):
    rng = random.Random(seed)
    transducer = random_transducer(rng, is_cyclic=True)
    query, is_free = search_of(rng, transducer)
    short_paths = transducer.search(Request(query, is_free, echo=True, most_free=3, visits=5)).paths
    result = best_paths(transducer, query, is_free, [], 8)
    counts = sorted(path.free.count("+") for path in result.paths)
    assert [count for count in counts if count <= 3] == sorted(path.free.count("+") for path in short_paths)[:8]
    assert {path for path in result.paths if path.free.count("+") <= 3} <= set(short_paths)
    assert result.truncated or len(short_paths) <= 8


@seeds(100)
def test_a_wish_is_met_if_any_path_meets_it(seed):
    rng = random.Random(seed)
    transducer = random_transducer(rng, is_cyclic=False)
    query, is_free = search_of(rng, transducer)
    wishes = [Wish(transducer.symbols.mask([tag]), 100.0) for tag in TAGS[:2]]

    def met(paths):
        return max((sum(tag in path.free for tag in TAGS[:2]) for path in paths), default=None)

    assert met(best_paths(transducer, query, is_free, wishes, 1).paths) == met(
        transducer.search(Request(query, is_free)).paths
    )


@pytest.mark.parametrize("is_possible", [True, False])
def test_with_more_flag_settings_than_can_be_tried_absence_is_never_claimed(is_possible, monkeypatch):
    monkeypatch.setattr("fstmorph.fst.best_paths.FLAG_EDGES", (500, 2000))
    arcs = [Arc(0, "a", "a", 1, 0.0), Arc(1, "@D.X@" if is_possible else "@R.X@", "", 2, 0.0)]
    for number in range(30):
        arcs += [Arc(0, "+A", "p", 3 + number, 0.0), Arc(3 + number, f"@P.F{number}.on@", "", 0, 0.0)]
    transducer = Machine(arcs, [np.inf, np.inf, 0.0] + [np.inf] * 30).transducer()
    result = best_paths(transducer, transducer.symbols.encode("a"), transducer.symbols.mask(["+A"]), [], 2)
    assert [path.output for path in result.paths] == (["a", "pa"] if is_possible else [])
    assert result.truncated
