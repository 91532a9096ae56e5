"""The network behind the CRF. It is written once, for any `Backend`.

Two LSTMs read the sentence, one from each end. A word is judged from the left one's state at the word before and
the right one's at the word after, neither of which has seen it. So in training, one pass teaches every word both as a
visible word and as a slot.

A slot gets a score for each tag, and a *state*: vectors by which its candidate forms are scored, and by which it is
tied to the slots that it agrees with.

Shapes: D words in the batch, W words in the sentences, N of those that are asked about, C candidates, T tags,
P parts of tags, F agreeing features.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers.crf.batch import Batch, Spellings, neighbours_of
from fstmorph.context.scorers.crf.both_ways import read_both_ways, states_beside, through_layers, with_upper
from fstmorph.context.scorers.crf.candidates import FEATURES, SPELLING_CUES
from fstmorph.context.scorers.crf.links import IMPOSSIBLE, NO_PLACE, Links, places_of
from fstmorph.context.scorers.crf.ties import FURTHEST_TOLD, AgreeingFeatures
from fstmorph.context.scorers.crf.vocabulary import BAG_SIZE, COUNT_FEATURES, FAMILIARITY_FEATURES, UNKNOWN
from fstmorph.runtime.backend import Array, Backend, Linear, States
from fstmorph.runtime.cpu_backend import sum_rows
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.casing import Casing
from fstmorph.text.tagset import Tagset

# Widths that are the same in every network.
KEY = 16  # of a neighbour's key in the attention
REACH = 6  # of the attention, in words on each side
HEADS = 2  # of the attention
TIE = 64  # of a slot's vector as one end of a tie
TRANSITION = 24  # of a tag's vector for leaving it, or for entering it

# These make an untrained network sensible. They are judgements.
NEARNESS = 1.5  # attention falls with this power of the distance
UNTIED = 2.0  # is taken off a tie's logit
LEAST_DOUBT = 1e-3  # of a link, which keeps a tie finite
FEATURE_SCALE = 0.25  # of how far a slot's context moves the weights of its candidates' features
FIT_SCALE = 0.25  # brings a form's fit to the size of the other features

# The layers that only slots use, by how their names start. A change in these leaves analysis as it is.
SLOT_LAYERS = (
    "upper_left",
    "slot_head",
    "summary",
    "attention",
    "links",
    "casing",
    "expected",
    "wanted",
    "feature_weights",
    "tie_",
)


@frozen(slots=True)
class Sizes:
    """The widths of the network's layers."""

    cues: int  # in the vocabulary
    embedding: int  # of a cue
    word: int
    lstm: int
    hidden: int
    is_deep: bool  # slots get a second LSTM from the left, which pays only with much text
    has_links: bool  # slots look for their controllers, which takes a corpus with trees


class Words(NamedTuple):
    """A batch's words, each apart from its sentence."""

    batch: Batch
    shown: Array  # [D, word], of all that a word shows
    as_slots: Array  # [D, word], of its lemma; None if no word has one
    features: Floats  # [D, P], that a word has by its own tag, or else that it usually has


class Reading(NamedTuple):
    """The LSTMs' states, once they have read each word of the sentences."""

    words: Words
    rows: Ints  # [W], into the batch
    lengths: Ints
    left: States
    right: States


class Context(NamedTuple):
    """What slots are judged from. The last three have the words as the left LSTM saw them, and then as the right."""

    reading: Reading
    left: States  # from the upper LSTM too if there is one
    keys: Array  # [2 * W, KEY]
    features: Array  # [2 * W, P]
    link_keys: Array  # [2 * W, 2 * LINK_KEY]; None with no links


class Tagged(NamedTuple):
    """What the network makes of visible words."""

    hidden: Array  # [N, hidden]
    logits: Array  # [N, T]


class Slots(NamedTuple):
    """What the network makes of slots."""

    hidden: Array  # [N, hidden]
    logits: Array  # [N, T]
    summary: Array  # [N, hidden], of the context without the lemma
    casing: Array  # [N, casings], logits
    states: Array  # [N, the widths of `State`]
    link_logits: Array  # [N, places]; None with no links


class State(NamedTuple):
    """The parts of slots' states."""

    expected: Array  # [N, embedding], the kind of word that the context expects, whatever the lemma
    wanted: Array  # [N, embedding], the kind of form that this lemma should have here
    weights: Array  # [N, features + 1], of a candidate's features and of its fit
    as_first: Array  # [N, TIE]
    as_second: Array  # [N, TIE]
    links: Array  # [N, places], the probability that the controller is there; it has no columns with no links


class FormScores(NamedTuple):
    """What candidates add to the scores of their tags."""

    total: Array  # [C]
    fit: Array  # [C], how much the context expects the form; it is part of the total


class Head:
    """From a word and its context to a hidden vector."""

    def __init__(self, backend: Backend, name: str, sizes: Sizes) -> None:
        self._backend = backend
        self._context = backend.linear(f"{name}.context", 2 * sizes.lstm, sizes.hidden)
        self._shift = backend.linear(f"{name}.shift", sizes.word, sizes.hidden)
        self._gate = backend.linear(f"{name}.gate", sizes.word, sizes.hidden)
        self._mix = backend.linear(f"{name}.mix", sizes.hidden, sizes.hidden)
        self._trust = backend.linear(f"{name}.trust", sizes.hidden, COUNT_FEATURES)

    def hidden(self, context: Array, words: Array, rows: Ints) -> Array:
        """Return each context, scaled and shifted by its word, `words[rows]`."""
        backend = self._backend
        distinct, indices = np.unique(rows, return_inverse=True)
        words = backend.rows(words, distinct)
        # The gate lets a word choose what matters in its context: tense for a verb, case for a noun.
        gates = backend.rows(2 * backend.sigmoid(self._gate(words)), indices)
        mixed = self._context(context) * gates + backend.rows(self._shift(words), indices)
        return backend.dropout(mixed + self._mix(backend.relu(mixed)))

    def with_counts(self, logits: Array, hidden: Array, spellings: Spellings, rows: Ints) -> Array:
        """Raise the logits of the tags that each word had in training, as far as the head trusts those counts."""
        backend = self._backend
        seen = spellings.evidence_of(rows)
        trust = backend.rows(backend.widened(self._trust(hidden)), seen.words)
        bonuses = (trust * backend.array(seen.features(len(rows)).count_features)).sum(1)
        return backend.add_at(logits, seen.words, seen.tags, bonuses)


class Attention:
    """A short cut for agreement: a slot attends to its neighbours, and the tags that share their features gain.

    An LSTM has to learn that for each value of each feature, which a small corpus cannot teach.
    """

    def __init__(self, backend: Backend, sizes: Sizes, parts: int) -> None:
        self._backend = backend
        self._word_key = backend.linear("attention.word_key", sizes.word, KEY)
        self._state_keys = [backend.linear(f"attention.{side}_key", sizes.lstm, KEY) for side in ("left", "right")]
        self._state_features = [
            backend.linear(f"attention.{side}_features", sizes.lstm, parts, spread=0) for side in ("left", "right")
        ]
        # The last place that is attended to is no word at all.
        self._query = backend.linear("attention.query", sizes.hidden, HEADS * (KEY + 2 * REACH + 1))
        self._gain = backend.linear("attention.gain", sizes.hidden, HEADS * parts)
        distances = np.abs(np.r_[-REACH:0, 1 : REACH + 1, 1])
        self._nearness = backend.array(-NEARNESS * np.log(distances))

    def tables(self, words: Words, rows: Ints, sides: list[States]) -> tuple[Array, Array]:
        """Return a `Context`'s keys and features, given the states from the left and from the right."""
        backend = self._backend
        word_keys = backend.rows(self._word_key(words.shown), rows)
        known = backend.array(words.features[rows])
        keys = [word_keys + of_words for of_words in through_layers(backend, self._state_keys, sides)]
        features = [known + of_words for of_words in through_layers(backend, self._state_features, sides)]
        return backend.widened(backend.joined(keys, axis=0)), backend.joined(features, axis=0)

    def part_scores(self, hidden: Array, context: Context, positions: Ints) -> Array:
        """Return [N, P]: what each part adds to the score of a tag that has it."""
        backend = self._backend
        count = len(positions)
        around, is_outside = neighbours_of(positions, context.reading.lengths, REACH)
        around[:, REACH:] += len(context.reading.rows)  # only the right LSTM saw these without seeing the slot
        query = backend.widened(self._query(hidden)).reshape(count, HEADS, -1)
        by_key = (query[:, :, None, :KEY] * backend.rows(context.keys, around)[:, None]).sum(3) / KEY**0.5
        by_key = by_key + backend.array(IMPOSSIBLE * is_outside[:, None])
        by_key = backend.joined([by_key, backend.array(np.zeros((count, HEADS, 1)))])
        shares = backend.softmax(by_key + query[:, :, KEY:] + self._nearness)[:, :, :-1].reshape(count * HEADS, -1)
        attended = backend.weighted_sums(context.features, around.repeat(HEADS, axis=0), shares)
        gains = 2 + 2 * backend.widened(self._gain(hidden)).reshape(count, HEADS, -1)
        return (gains * attended.reshape(count, HEADS, -1)).sum(1)


class Chain:
    """The CRF's own weights. A tag's vectors are the sums of its parts' and its own, so that rare tags borrow."""

    def __init__(self, backend: Backend, sizes: Sizes, tagset: Tagset) -> None:
        self._membership = backend.array(tagset.membership)
        self._parts = backend.weights("chain.parts", (len(tagset.parts), 5 * TRANSITION), spread=0.05)
        self._whole = backend.weights("chain.whole", (len(tagset), 5 * TRANSITION), spread=0)
        self.correction = backend.linear("chain.correction", sizes.hidden, TRANSITION, spread=0)

    def tag_vectors(self) -> tuple[Array, Array, Array]:
        """Return each tag's vectors for correcting its node, for leaving it, and for entering it.

        An edge's score is the product of the last two. Their first `TRANSITION` columns count between any two words,
        and the rest only between two slots, which can't see each other's forms.
        """
        vectors = self._membership @ self._parts + self._whole
        return vectors[:, :TRANSITION], vectors[:, TRANSITION : 3 * TRANSITION], vectors[:, 3 * TRANSITION :]


class Network:
    """Scores tags, candidate forms, and ties between slots. `pretrained` has word vectors, after a row of zeros."""

    def __init__(self, backend: Backend, sizes: Sizes, tagset: Tagset, pretrained: Floats) -> None:
        self.backend = backend
        self.sizes = sizes
        self.agreeing = AgreeingFeatures.of(tagset)
        self._tagset = tagset
        self._pretrained = pretrained
        self._is_feature = tagset.feature_membership.max(0)
        parts = len(tagset.parts)

        self._cues = backend.table("cues", (sizes.cues, sizes.embedding), spread=0.3 / BAG_SIZE**0.5)
        described = sizes.embedding + 2 * parts + pretrained.shape[1] + FAMILIARITY_FEATURES
        self._form = backend.linear("form", described, sizes.word)
        self._lemma = backend.linear("lemma", described, sizes.word)
        self._given = backend.linear("given", parts, sizes.word)
        self._casing_habit = backend.linear("casing_habit", len(Casing), sizes.word)

        sides = ("left", "right")
        self._lstms = [backend.lstm(f"lower_{side}", sizes.word, sizes.lstm) for side in sides]
        self._upper_lstm = backend.lstm("upper_left", sizes.lstm, sizes.lstm) if sizes.is_deep else None

        self._visible_head = Head(backend, "visible_head", sizes)
        self._slot_head = Head(backend, "slot_head", sizes)
        self._summary = backend.linear("summary", 2 * sizes.lstm, sizes.hidden)
        self._attention = Attention(backend, sizes, parts)
        self._links = Links(backend, sizes.word, sizes.lstm, sizes.hidden, parts) if sizes.has_links else None
        self._part_scores = backend.linear("part_scores", sizes.hidden, parts, spread=0.02)
        self._tag_scores = backend.linear("tag_scores", sizes.hidden, len(tagset), spread=0)
        self._sum_parts = backend.fixed_linear(tagset.membership)
        self._casing = backend.linear("casing", sizes.hidden, len(Casing))
        self.chain = Chain(backend, sizes, tagset)

        self._expected = backend.linear("expected", sizes.hidden, sizes.embedding)
        self._wanted = backend.linear("wanted", sizes.hidden, sizes.embedding + len(FEATURES) + 1, spread=0)
        self._feature_weights = backend.weights("feature_weights", (len(FEATURES) + 1,), spread=0)

        self._tie_ends = backend.linear("tie_ends", sizes.hidden, 2 * TIE)
        self._tie_distances = backend.weights("tie_distances", (FURTHEST_TOLD, TIE), spread=0.1)
        # For each feature: a tie's own strength, and how much a link between its two slots adds.
        self._tie_logits = backend.linear("tie_logits", 2 * TIE, 2 * max(1, len(self.agreeing.names)), spread=0)

    # From words to the LSTMs' states.

    def words(self, batch: Batch, with_lemmas: bool = True) -> Words:
        """Encode each word of the batch. Lemmas are needed if any is shown, or if words are to be read as slots."""
        backend = self.backend
        forms, usual = self._spelled(batch.forms, self._form)
        shown = forms * backend.array(batch.forms.shown[:, None]) + self._given(backend.array(batch.given_parts))
        given = batch.given_parts * self._is_feature
        features = np.where(given.any(1, keepdims=True), given, usual)
        as_slots = None
        if with_lemmas:
            lemmas, usual_of_lemma = self._spelled(batch.lemmas, self._lemma)
            shown = shown + lemmas * backend.array(batch.lemmas.shown[:, None])
            features = np.where(batch.forms.shown[:, None], features, np.maximum(given, usual_of_lemma))
            habits = self._casing_habit(backend.array(np.log1p(batch.casing_counts)))
            as_slots = backend.dropout(backend.normalized(lemmas + habits))
        return Words(batch, backend.dropout(backend.normalized(shown)), as_slots, features)

    def _spelled(self, spellings: Spellings, layer: Linear) -> tuple[Array, Floats]:
        """Return a vector for each form or lemma, and the features that it usually has."""
        count = len(spellings.bags)
        seen = spellings.evidence
        _, shares, familiarity = seen.features(count)
        usual = sum_rows(count, seen.words, self._tagset.membership, seen.tags, shares)
        pretrained = self._pretrained[spellings.bags[:, BAG_SIZE]]
        known = self.backend.array(np.hstack([np.sqrt(usual), spellings.listed, pretrained, familiarity]))
        vectors = layer(self.backend.joined([self.cue_sums(spellings.bags[:, :BAG_SIZE]), known]))
        return vectors, (usual + spellings.listed) * self._is_feature

    def cue_sums(self, bags: Ints) -> Array:
        """Return the sum of the vectors of each bag's known cues."""
        return self.backend.weighted_sums(self._cues, bags, self.backend.array(bags != UNKNOWN))

    def read(self, words: Words, rows: Ints, lengths: Ints) -> Reading:
        """Read sentences of these lengths, whose words are these rows of the batch."""
        return Reading(words, rows, lengths, *read_both_ways(self._lstms, words.shown, rows, lengths))

    def context(self, reading: Reading, positions: Ints) -> Context:
        """Do the rest of the reading, which only slots need, for the slots at these positions."""
        words, rows, _, _, right = reading
        left = self._deep_left(reading, positions)
        keys, features = self._attention.tables(words, rows, [left, right])
        link_keys = self._links.keys(words.shown, rows, [left, right]) if self._links else None
        return Context(reading, left, keys, features, link_keys)

    def _deep_left(self, reading: Reading, positions: Ints) -> States:
        """Return the states from the left with the upper LSTM's added, as far as slots at these positions see them."""
        if not self._upper_lstm:
            return reading.left
        return with_upper(self.backend, self._upper_lstm, reading.left, reading.lengths, positions)

    # Tags.

    def from_context(self, reading: Reading, positions: Ints) -> Array:
        """Return [N, T]: logits by the other words alone, which are those of the `summary` that a slot would have."""
        left = self._deep_left(reading, positions)
        beside = states_beside(self.backend, left, reading.right, reading.lengths, positions)
        return self.tag_logits(self._summary(beside))

    def as_visible(self, reading: Reading, positions: Ints) -> Tagged:
        rows = reading.rows[positions]
        beside = states_beside(self.backend, reading.left, reading.right, reading.lengths, positions)
        hidden = self._visible_head.hidden(beside, reading.words.shown, rows)
        logits = self._visible_head.with_counts(self.tag_logits(hidden), hidden, reading.words.batch.forms, rows)
        return Tagged(hidden, logits)

    def as_slots(self, context: Context, positions: Ints) -> Slots:
        backend = self.backend
        words = context.reading.words
        rows = context.reading.rows[positions]
        beside = states_beside(backend, context.left, context.reading.right, context.reading.lengths, positions)
        summary = self._summary(beside)
        hidden = self._slot_head.hidden(beside, words.as_slots, rows)
        part_scores = self._attention.part_scores(hidden, context, positions)
        states = [self._expected(backend.relu(summary)), self._wanted(hidden), self._tie_ends(hidden)]
        link_logits = None
        if self._links:
            linked = self._links.linked(hidden, context.link_keys, context.features, positions, context.reading.lengths)
            part_scores = part_scores + linked.part_scores
            states.append(linked.shares)
            link_logits = linked.logits
        logits = self.tag_logits(hidden + summary, part_scores)
        logits = self._slot_head.with_counts(logits, hidden, words.batch.lemmas, rows)
        casing = backend.widened(self._casing(hidden))
        return Slots(hidden, logits, summary, casing, backend.joined(list(map(backend.widened, states))), link_logits)

    def tag_logits(self, hidden: Array, part_scores: Array = 0) -> Array:
        """Return [N, T]. A tag's score is the sum of its parts' scores and its own, so that rare tags borrow."""
        by_parts = self._sum_parts(self._part_scores(hidden) + part_scores)
        return self.backend.widened(by_parts + self._tag_scores(hidden))

    # Forms and ties.

    def state(self, states: Array) -> State:
        """Split slots' states into their parts."""
        wanted = self.sizes.embedding
        weights = 2 * wanted
        ends = weights + len(FEATURES) + 1
        return State(
            expected=states[:, :wanted],
            wanted=states[:, wanted:weights],
            weights=self._feature_weights + FEATURE_SCALE * states[:, weights:ends],
            as_first=states[:, ends : ends + TIE],
            as_second=states[:, ends + TIE : ends + 2 * TIE],
            links=states[:, ends + 2 * TIE :],
        )

    def form_scores(self, state: State, slots: Ints, cues: Ints, features: Floats, log_shares: Floats) -> FormScores:
        """Score candidates, each of which belongs to one of the `slots` in `state`.

        `log_shares` are their log probabilities by the transducers, which is all that an untrained network scores.
        """
        backend = self.backend
        spellings = self.cue_sums(cues[:, :SPELLING_CUES])
        edits = self.cue_sums(cues[:, SPELLING_CUES:])
        fit = FIT_SCALE * (backend.rows(state.expected, slots) * spellings).sum(1)
        by_vector = (backend.rows(state.wanted, slots) * (spellings + edits)).sum(1)
        evidence = backend.joined([backend.array(features), fit[:, None]])
        by_evidence = (backend.rows(state.weights, slots) * evidence).sum(1)
        return FormScores(backend.array(log_shares) + by_vector + by_evidence, fit)

    def tie_strengths(self, state: State, firsts: Ints, seconds: Ints, distances: Ints) -> Array:
        """Return [pairs, F]: what it costs, in nats, if two slots conflict in each feature."""
        backend = self.backend
        first = backend.rows(state.as_first, firsts)
        second = backend.rows(state.as_second, seconds)
        distance = backend.rows(self._tie_distances, np.minimum(distances, FURTHEST_TOLD) - 1)
        logits = self._tie_logits(backend.joined([backend.relu(first + second + distance), first * second]))
        features = logits.shape[1] // 2
        strengths = backend.softplus(logits[:, :features] - UNTIED)
        if not self._links:
            return strengths
        # Two slots may conflict only as far as neither is the other's controller.
        shares = state.links.reshape(-1, 1)
        places = places_of(distances)
        linked = backend.rows(shares, firsts * (NO_PLACE + 1) + places)
        linked_back = backend.rows(shares, seconds * (NO_PLACE + 1) + places_of(-distances))
        certainty = -backend.log(LEAST_DOUBT + (1 - LEAST_DOUBT) * (1 - linked) * (1 - linked_back))
        is_in_reach = backend.array(places[:, None] != NO_PLACE)
        return strengths + backend.softplus(logits[:, features:] + 1) * certainty * is_in_reach
