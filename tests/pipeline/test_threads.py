"""One loaded model in several threads."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import fstmorph

TEMPLATES = [f"{number} {{cat}} {{be}} with {{dog{'s' * (number % 7)}}} here." for number in range(40)]


@pytest.mark.slow
def test_threads_share_one_model(english):
    def work(model, number):
        text = f"Two blick{'abc'[number % 3]}{number}s weren't here. They ran."
        return model.inflect(TEMPLATES[number::8]), model.analyze(text), model.lookup(f"w{number}ing")

    shared = fstmorph.load()
    shared.morphology.forms._room = 20
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(work, [shared] * 16, range(16)))
    finally:
        sys.setswitchinterval(interval)
    assert results == [work(english, number) for number in range(16)]
