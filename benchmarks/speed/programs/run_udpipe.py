"""UDPipe 1's tagger with its default options: run_udpipe.py train MODEL TRAIN DEV, or tag MODEL INPUT."""

import sys
from pathlib import Path

from ufal import udpipe

# UDPipe's options for a part of the model: leave it out, or train it with the defaults.
LEFT_OUT = "none"
DEFAULTS = ""


def read_sentences(path):
    reader = udpipe.InputFormat.newConlluInputFormat()
    reader.setText(Path(path).read_text("utf-8"))
    sentences = udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    return sentences


def train(error, model_path, train_path, dev_path):
    """Train and save a model that has a tagger, but no tokenizer before it and no parser after it."""
    model_bytes = udpipe.Trainer.train(
        "morphodita_parsito", read_sentences(train_path), read_sentences(dev_path), LEFT_OUT, DEFAULTS, LEFT_OUT, error
    )
    Path(model_path).write_bytes(model_bytes)


def tag(error, model_path, input_path):
    """Print a CoNLL-U file with the model's tags and lemmas, and no parse."""
    model = udpipe.Model.load(model_path)
    pipeline = udpipe.Pipeline(model, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
    sys.stdout.write(pipeline.process(Path(input_path).read_text("utf-8"), error))


def main(verb, *paths):
    error = udpipe.ProcessingError()
    if verb == "train":
        train(error, *paths)
    else:
        tag(error, *paths)
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    main(*sys.argv[1:])
