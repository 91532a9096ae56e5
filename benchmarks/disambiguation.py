"""Compare `fstmorph disambiguate` with the models of `apertium-tagger`, and with a language's CG rules.

    python benchmarks/disambiguation.py TAGGED... --analyzer automorf.bin --tsx xx.tsx --mtx xx.mtx --rules rlx.bin

Each word of the tagged corpus is analyzed with `lt-proc`. Runs of 25 sentences are dealt out: three of five to
training, one to dev and one to test. Every system learns from the training part alone. A word is scored if the
analyzer has its tagged reading, and is right if lemma and tags are, letter case aside.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from fstmorph.text.streams import NOTATIONS, read_stream, stretches

APERTIUM = NOTATIONS["apertium"]
RUN_SENTENCES = 25
PARTS = ("train", "test", "train", "dev", "train")
PERCEPTRON_ITERATIONS = "10"  # as in apertium-eng's makefile
FSTMORPH = [sys.executable, "-m", "fstmorph"]


def piped(command, text=""):
    arguments = list(map(str, command))
    return subprocess.run(arguments, input=text, capture_output=True, text=True, errors="replace", check=True).stdout


def cohorts_in(text):
    return [cohort for stretch in stretches([text], "apertium", "", "utf-8") if stretch for cohort in stretch.cohorts]


def caseless(reading):
    return [(lemma.lower(), tags) for lemma, tags in reading]


def tidy(cohort):
    """Spell a cohort anew, as apertium-tagger stops at a reading with no tags, or with letters after them."""
    return APERTIUM.cohort(cohort.form, [reading for reading in cohort.readings if reading[0].tags])


def analyzed(forms, analyzer):
    """Return each form's cohort. One that the analyzer cuts into several words counts as unknown."""
    queries = "".join(f"{APERTIUM.cohort(form, []).heading} \0" for form in forms)
    answers = map(cohorts_in, piped(["lt-proc", "-z", "-w", analyzer], queries).split("\0"))
    return {
        form: tidy(cohorts[0]) if [cohort.form for cohort in cohorts] == [form] else APERTIUM.cohort(form, [])
        for form, cohorts in zip(forms, answers, strict=False)
    }


def write_parts(tagged, analyzer, folder):
    """Write `train.apertium` with the tagged readings and `train.all.apertium` with the analyzer's; so too the rest."""
    sentences = [sentence for path in tagged for sentence in read_stream(path, "apertium", "utf-8")]
    by_form = analyzed(sorted({word.form for sentence in sentences for word in sentence}), analyzer)
    lines = {f"{part}{kind}": [] for part in PARTS for kind in ("", ".all")}
    for number, sentence in enumerate(sentences):
        part = PARTS[number // RUN_SENTENCES % len(PARTS)]
        for word in map(tidy, sentence):
            whole = by_form[word.form]
            right = list(map(caseless, word.readings[:1]))
            same = [index for index, reading in enumerate(whole.readings) if caseless(reading) in right]
            lines[part].append(APERTIUM.written(whole if same else word, same[:1] or [0], shows_form=True))
            lines[f"{part}.all"].append(APERTIUM.written(whole, range(len(whole.readings)), shows_form=True))
        lines[part].append("")
        lines[f"{part}.all"].append("")
    for name, of_part in lines.items():
        (folder / f"{name}.apertium").write_text("".join(f"{line}\n" for line in of_part))


def written_for_apertium(folder, name, joins_alike):
    """Write the training part as apertium-tagger can learn from all of it, and return the tagged and the other file.

    It stops at a tagged reading that the analyzer lacks, so that is added. Its HMM takes joined words apart, so
    with `joins_alike` a word keeps only the readings that are joined as the tagged one is.
    """
    paths = folder / f"{name}.tagged", folder / f"{name}.untagged"
    tagged, untagged = (cohorts_in((folder / f"train{kind}.apertium").read_text()) for kind in ("", ".all"))
    tagged_lines, untagged_lines = [], []
    for right, whole in zip(tagged, untagged, strict=True):
        known = right.readings if whole.readings else ()
        readings = list(dict.fromkeys([*whole.readings, *known])) if known else []
        if joins_alike:
            readings = [one for one in readings if one == known[0] or len(one) == len(known[0]) == 1]
        tagged_lines.append(APERTIUM.written(APERTIUM.cohort(right.form, known), [0], shows_form=True))
        untagged_lines.append(APERTIUM.written(APERTIUM.cohort(right.form, readings), range(len(readings)), True))
    for path, lines in zip(paths, (tagged_lines, untagged_lines), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    return paths


def apertium_taggers(folder, tsx, mtx):
    """Train each of apertium-tagger's supervised models, and yield its name and its command."""
    model = folder / "tagger.prob"
    known = folder / "known.tagged"  # the unigram models take no unknown word
    lines = (folder / "train.apertium").read_text().splitlines(keepends=True)
    known.write_text("".join(line for line in lines if "/*" not in line))
    for_hmm = written_for_apertium(folder, "hmm", joins_alike=True)
    # The HMM must have met every class of ambiguity, which it would get from the whole dictionary.
    every_word = "".join(path.read_text() for path in (*sorted(folder.glob("*.all.apertium")), for_hmm[1]))
    (folder / "classes").write_text(piped(["apertium-filter-ambiguity", tsx], every_word))
    for_perceptron = written_for_apertium(folder, "perceptron", joins_alike=False)

    trainings = {f"unigram {number}": (["-u", number], ["-s", 0, model, known]) for number in "123"}
    trainings["HMM"] = [], ["-s", 0, folder / "classes", for_hmm[1], tsx, model, *for_hmm]
    trainings["perceptron"] = ["-x"], ["-s", PERCEPTRON_ITERATIONS, model, *for_perceptron, mtx]
    for name, (kind, arguments) in trainings.items():
        piped(["apertium-tagger", *kind, *arguments])
        yield name, ["apertium-tagger", *kind, "-g", "-p", model]


def our_taggers(folder, rules):
    """Train with all that apertium-tagger gets, and then with less."""
    untagged = folder / "train.all.apertium"
    trainings = {
        "fstmorph": [folder / "train.apertium", untagged],
        "fstmorph, without the analyzer": [folder / "train.apertium"],
        "fstmorph, from no tags": [untagged],
    }
    if rules:
        (folder / "ruled.apertium").write_text(piped(["cg-proc", rules], untagged.read_text()))
        trainings["fstmorph, from the rules' output"] = [folder / "ruled.apertium", untagged]
    for name, arguments in trainings.items():
        piped([*FSTMORPH, "train", *arguments, "-o", folder / "model", "--quiet"])
        yield name, [*FSTMORPH, "disambiguate", "-m", folder / "model", "--format", "apertium", "-p"]


def errors(output, folder, part):
    """Return how many of the scored words have another first reading than the tagged one, and how many are scored."""
    right, whole = (cohorts_in((folder / f"{part}{kind}.apertium").read_text()) for kind in ("", ".all"))
    are_wrong = [
        list(map(caseless, chosen.readings[:1])) != [caseless(tagged.readings[0])]
        for tagged, possible, chosen in zip(right, whole, cohorts_in(output), strict=True)
        if tagged.readings and tagged.readings[0] in possible.readings
    ]
    return sum(are_wrong), len(are_wrong)


def report(taggers, folder, part, rules):
    """Print each tagger's errors alone, and after the rules."""
    text = (folder / f"{part}.all.apertium").read_text()
    inputs = [text, piped(["cg-proc", rules], text)] if rules else [text]
    start = time.perf_counter()
    for name, command in taggers:
        seconds = time.perf_counter() - start
        counts = [errors(piped(command, stream), folder, part) for stream in inputs]
        cells = [f"{wrong} ({100 - 100 * wrong / scored:.1f}% right)" for wrong, scored in counts]
        print(f"| {name} | {' | '.join(cells)} | {seconds:.0f} s to train |", flush=True)
        start = time.perf_counter()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tagged", nargs="+", type=Path)
    for option in ("--analyzer", "--tsx", "--mtx"):
        parser.add_argument(option, type=Path, required=True)
    parser.add_argument("--rules", type=Path)
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_parts(options.tagged, options.analyzer, folder)
        print("| System | Errors | After the rules | |")
        report([("first reading", ["cat"])], folder, options.part, options.rules)
        report(apertium_taggers(folder, options.tsx, options.mtx), folder, options.part, options.rules)
        report(our_taggers(folder, options.rules), folder, options.part, options.rules)


if __name__ == "__main__":
    main()
