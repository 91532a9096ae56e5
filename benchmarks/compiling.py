"""Time `fstmorph compile` beside another tool's command, and again after one edit.

    python benchmarks/compiling.py GRAMMAR --peer 'lt-comp lr xx.dix /dev/null' --edit rules.twol 'old text' 'new text'

Times are processor seconds of whole commands, with their child processes, and the least of some runs. The peer runs in
the grammar's folder. Each edit is made in the grammar's own file after a first compile, and then undone.
"""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def processor_seconds(command, **options):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    subprocess.run(command, check=True, capture_output=True, **options)
    return used() - before


def seconds_after_edit(command, path, old, new):
    content = path.read_bytes()
    if old.encode() not in content:
        sys.exit(f"{path} doesn't have {old!r}")
    try:
        path.write_bytes(content.replace(old.encode(), new.encode(), 1))
        return processor_seconds(command)
    finally:
        path.write_bytes(content)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grammar", type=Path)
    parser.add_argument("--peer", help="a shell command")
    parser.add_argument("--edit", nargs=3, action="append", default=[], metavar=("FILE", "OLD", "NEW"))
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    home = options.grammar if options.grammar.is_dir() else options.grammar.parent
    firsts = []
    peers = []
    agains = {tuple(edit): [] for edit in options.edit}
    for _ in range(options.runs):
        with tempfile.TemporaryDirectory() as folder:
            cache = Path(folder, "cache")
            cache.mkdir()
            os.environ["FSTMORPH_CACHE"] = str(cache)
            command = [sys.executable, "-m", "fstmorph", "compile", options.grammar, "-o", Path(folder, "model")]
            firsts.append(processor_seconds(command))
            if options.peer:
                peers.append(processor_seconds(options.peer, shell=True, cwd=home))
            first_cache = shutil.copytree(cache, Path(folder, "first"))
            for (name, old, new), seconds in agains.items():
                seconds.append(seconds_after_edit(command, home / name, old, new))
                shutil.rmtree(cache)
                shutil.copytree(first_cache, cache)

    first = min(firsts)
    print(f"{options.grammar}: {first:.2f} s")
    if peers:
        print(f"  the peer: {min(peers):.2f} s, so ours is {first / min(peers):.2f} times that")
    for (_, old, _), seconds in agains.items():
        print(f"  after an edit of {old!r}: {min(seconds):.2f} s, which is {min(seconds) / first:.0%} of the first")


if __name__ == "__main__":
    main()
