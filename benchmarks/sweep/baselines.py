"""The three baselines of Vylomova et al. 2019, written from their descriptions.

Each spells a form from its lemma, with a bidirectional LSTM and a decoder that attends to it. A vector for the
context stands beside each letter.

- SM, the baseline of SIGMORPHON 2018 (Cotterell et al. 2018), sees the form, lemma and tag of the two neighbours.
- CPH (Kementchedjhieva, Bjerva and Augenstein 2018) reads the whole sentence with an LSTM from each end, and also
  learns to predict the parts of the word's tag.
- DIRECT is SM with no tags.
"""

import copy
import random
from collections import Counter

import torch
from scoring import is_right, score_of
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from fstmorph.runtime.unicode import normalize

WIDTH = 100  # of every embedding and LSTM, as in SM and CPH
DROPOUT = 0.3  # as in both
# These are judgements.
UNKNOWN_RATE = 0.5  # how often training hides a context's form or lemma that occurs once
WORDS_PER_BATCH = 64
LEARNING_RATE = 2e-3
MOST_EPOCHS = 60
PATIENCE = 2  # epochs with no gain on dev, after which the learning rate is halved
HALVINGS = 3  # after so many, training stops
DEV_SENTENCES = 300
MOST_ADDED_LETTERS = 15  # by which a form may be longer than its lemma

PADDING, UNKNOWN, EDGE = range(3)  # the first numbers of every vocabulary. EDGE is that of a word or a sentence


class Vocabulary:
    def __init__(self, items):
        self.counts = Counter(items)
        self.items = [None] * (EDGE + 1) + list(self.counts)
        self._numbers = {item: number for number, item in enumerate(self.items)}

    def between_edges(self, items, hides_rare=False):
        """Return the items' numbers, with EDGE before and after."""
        numbers = [
            UNKNOWN
            if hides_rare and self.counts[item] == 1 and random.random() < UNKNOWN_RATE
            else self._numbers.get(item, UNKNOWN)
            for item in items
        ]
        return torch.tensor([EDGE, *numbers, EDGE])


class Baseline(nn.Module):
    """One of the systems `sm`, `cph` and `direct`, with the vocabularies of some training sentences."""

    def __init__(self, system, sentences):
        super().__init__()
        words = [word for sentence in sentences for word in sentence]
        self.letters = Vocabulary(letter for word in words for letter in normalize(word.form + word.lemma))
        self.fields = ("form", "lemma") if system == "direct" else ("form", "lemma", "tag")
        self.vocabularies = [Vocabulary(getattr(word, field) for word in words) for field in self.fields]
        self.embeddings = nn.ModuleList(nn.Embedding(len(each.items), WIDTH) for each in self.vocabularies)
        self.reads_sentence = system == "cph"
        word_width = len(self.fields) * WIDTH
        context_width = 2 * (WIDTH if self.reads_sentence else word_width)
        if self.reads_sentence:
            self.parts = sorted({part for word in words for part in word.tag.parts})
            self.sentence_reader = nn.LSTM(word_width, WIDTH, batch_first=True, bidirectional=True)
            self.tagger = nn.Sequential(nn.Linear(4 * WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, len(self.parts)))
        self.context = nn.Linear(context_width, WIDTH)
        self.letter_embedding = nn.Embedding(len(self.letters.items), WIDTH)
        self.encoder = nn.LSTM(2 * WIDTH, WIDTH, batch_first=True, bidirectional=True)
        self.decoder = nn.LSTM(3 * WIDTH, WIDTH, batch_first=True)
        self.query = nn.Linear(WIDTH, 2 * WIDTH)
        self.output = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, len(self.letters.items)))
        self.dropout = nn.Dropout(DROPOUT)

    def _contexts(self, sentences):
        """Return a vector for each word, of what is before it and after it. Nothing of the word itself is in it."""
        columns = []
        for field, vocabulary, embedding in zip(self.fields, self.vocabularies, self.embeddings, strict=True):
            rows = [
                vocabulary.between_edges((getattr(word, field) for word in one), self.training) for one in sentences
            ]
            columns.append(embedding(pad_sequence(rows, batch_first=True)))
        before = after = self.dropout(torch.cat(columns, 2))
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        if self.reads_sentence:
            before, after = _read(self.sentence_reader, before, lengths + 2).chunk(2, dim=2)
        is_word = torch.arange(lengths.max()) < lengths[:, None]
        return torch.cat([before[:, :-2], after[:, 2:]], 2)[is_word]

    def _encoded(self, sentences):
        """Return the encoder's states, which of them are padding, their mean, and the contexts."""
        contexts = self._contexts(sentences)
        lemmas = self._spelled(word.lemma for sentence in sentences for word in sentence)
        beside = self.context(contexts)[:, None].expand(-1, lemmas.shape[1], -1)
        is_letter = lemmas != PADDING
        states = _read(self.encoder, torch.cat([self.letter_embedding(lemmas), beside], 2), is_letter.sum(1))
        return self.dropout(states), ~is_letter, states.sum(1) / is_letter.sum(1, keepdim=True), contexts

    def _spelled(self, texts):
        return pad_sequence([self.letters.between_edges(normalize(text)) for text in texts], batch_first=True)

    def _next_letters(self, states, is_padding, summary, letters, memory=None):
        """Return the logits of the letter after each of these, and the decoder's memory."""
        inputs = torch.cat([self.letter_embedding(letters), summary[:, None].expand(-1, letters.shape[1], -1)], 2)
        hidden, memory = self.decoder(inputs, memory)
        attention = (self.query(hidden) @ states.mT).masked_fill(is_padding[:, None], -torch.inf).softmax(2)
        return self.output(torch.cat([self.dropout(hidden), attention @ states], 2)), memory

    def loss(self, sentences):
        words = [word for sentence in sentences for word in sentence]
        states, is_padding, summary, contexts = self._encoded(sentences)
        forms = self._spelled(word.form for word in words)
        logits, _ = self._next_letters(states, is_padding, summary, forms[:, :-1])
        loss = nn.functional.cross_entropy(logits.mT, forms[:, 1:], ignore_index=PADDING, reduction="sum")
        if self.reads_sentence:
            has_part = torch.tensor([[part in word.tag.parts for part in self.parts] for word in words]).float()
            part_logits = self.tagger(torch.cat([contexts, summary], 1))
            loss = loss + nn.functional.binary_cross_entropy_with_logits(part_logits, has_part, reduction="sum")
        return loss / len(words)

    @torch.no_grad()
    def forms(self, sentences):
        """Return each word's form, taking the likeliest letter at each step."""
        states, is_padding, summary, _ = self._encoded(sentences)
        spelled, memory = torch.full((len(states), 1), EDGE), None
        while spelled.shape[1] < states.shape[1] + MOST_ADDED_LETTERS and not (spelled[:, 1:] == EDGE).any(1).all():
            logits, memory = self._next_letters(states, is_padding, summary, spelled[:, -1:], memory)
            spelled = torch.cat([spelled, EDGE + logits[:, :, EDGE:].argmax(2)], 1)
        rows = ([*row, EDGE] for row in spelled[:, 1:].tolist())
        return ["".join(self.letters.items[number] for number in row[: row.index(EDGE)]) for row in rows]


def _read(lstm, inputs, lengths):
    packed, _ = lstm(pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False))
    return pad_packed_sequence(packed, batch_first=True)[0]


def _batches(sentences):
    batch = []
    for sentence in sentences:
        batch.append(sentence)
        if sum(len(one.words) for one in batch) >= WORDS_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def score(model, sentences):
    """Score the form of each word that has a lemma."""
    model.eval()
    forms = [form for batch in _batches(sentences) for form in model.forms(batch)]
    words = [word for sentence in sentences for word in sentence]
    return score_of(is_right(word, form) for word, form in zip(words, forms, strict=True) if word.lemma)


def trained(system, train, dev):
    """Train a system, and return it as it was after its best epoch on dev."""
    random.seed(0)
    torch.manual_seed(0)
    model = Baseline(system, train)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, "max", factor=0.5, patience=PATIENCE - 1)
    best_right, best_model = -1, model
    for epoch in range(1, MOST_EPOCHS + 1):
        model.train()
        for batch in _batches(random.sample(train, len(train))):
            optimizer.zero_grad()
            model.loss(batch).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 5)
            optimizer.step()
        right, total = score(model, dev[:DEV_SENTENCES])
        print(f"  {system}, epoch {epoch}: {100 * right / total:.1f} on dev", flush=True)
        if right > best_right:
            best_right, best_model = right, copy.deepcopy(model)
        schedule.step(right)
        if schedule.get_last_lr()[0] <= LEARNING_RATE / 2**HALVINGS:
            break
    return best_model
