"""UDPipe 1's tagger with its default options: run_udpipe.py train MODEL TRAIN DEV, or tag MODEL INPUT."""

import sys
from pathlib import Path

from ufal import udpipe


def sentences(path):
    reader, found = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(Path(path).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        found.append(sentence)
    return found


def main(verb, model, *files):
    error, trainer = udpipe.ProcessingError(), udpipe.Trainer
    if verb == "train":
        data = trainer.train("morphodita_parsito", *map(sentences, files), "none", "", "none", error)
        Path(model).write_bytes(data)
    else:
        loaded = udpipe.Model.load(model)
        pipeline = udpipe.Pipeline(loaded, "conllu", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.NONE, "conllu")
        sys.stdout.write(pipeline.process(Path(files[0]).read_text("utf-8"), error))
    if error.occurred():
        sys.exit(error.message)


if __name__ == "__main__":
    main(*sys.argv[1:])
