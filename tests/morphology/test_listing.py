"""Looking many queries up at once."""

from itertools import pairwise

import pytest

from fstmorph.morphology.listing import Listing
from fstmorph.runtime.texts import Texts

WORDS = ["", "s", "cats", "geese", "Blicked", "mys", "kadussa", "kädessä", "ka\u0308dessa\u0308", "evde", "ж+N", "\0"]


@pytest.fixture(params=["english", *(pytest.param(name, marks=pytest.mark.slow) for name in ("toy", "fi", "tr", "en"))])
def morphology(request, english, grammars):
    """That of the bundled model, of a trained one, and of some compiled grammars."""
    if request.param == "english":
        return english.morphology
    if request.param == "toy":
        return request.getfixturevalue("toy_model").morphology
    return grammars(request.param).morphology


@pytest.mark.parametrize("guesses", [True, False])
def test_lookup_in_bulk_equals_lookup_one_by_one(morphology, guesses):
    analyses = [answer.analysis for word in WORDS for answer in morphology.look_up_form(word)[:3]]
    for generates, queries in ((False, WORDS), (True, [*analyses, *WORDS])):
        listing = Listing(morphology, generates, guesses, with_weights=False)
        look_up = morphology.look_up_analysis if generates else morphology.look_up_form
        expected = [listing._laid_out(query, look_up(query, guesses)) for query in queries]
        single_queries = [slice(index, index + 1) for index in range(len(queries))]
        for batch in (slice(None), slice(7), slice(0), *single_queries):
            points, bounds = listing.of(Texts.of(queries[batch]))
            assert [points[start:stop].tobytes().decode() for start, stop in pairwise(bounds)] == expected[batch]
