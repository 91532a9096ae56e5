"""Time `fstmorph compile` beside another tool's command, and again after one edit.

    python benchmarks/compiling.py GRAMMAR --peer 'lt-comp lr xx.dix /dev/null' --edit rules.twol 'old text' 'new text'

Times are processor seconds of whole commands, with their child processes. The peer runs in the grammar's folder. Each
edit is made in the grammar's own file after a first compile, and then undone.
"""

import argparse
import os
import resource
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


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("grammar", type=Path)
    parser.add_argument("--peer", help="a shell command")
    parser.add_argument("--edit", nargs=3, action="append", default=[], metavar=("FILE", "OLD", "NEW"))
    options = parser.parse_args()
    home = options.grammar if options.grammar.is_dir() else options.grammar.parent
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FSTMORPH_CACHE"] = folder
        command = [sys.executable, "-m", "fstmorph", "compile", options.grammar, "-o", Path(folder, "model")]
        first = processor_seconds(command)
        print(f"{options.grammar}: {first:.1f} s")
        if options.peer:
            peer = processor_seconds(options.peer, shell=True, cwd=home)
            print(f"  the peer: {peer:.1f} s, so ours is {first / peer:.2f} times that")
        for name, old, new in options.edit:
            path = home / name
            content = path.read_bytes()
            if old.encode() not in content:
                sys.exit(f"{path} doesn't have {old!r}")
            try:
                path.write_bytes(content.replace(old.encode(), new.encode(), 1))
                again = processor_seconds(command)
            finally:
                path.write_bytes(content)
            print(f"  after an edit of {old!r}: {again:.1f} s, which is {again / first:.0%} of the first")
            if [name, old, new] != options.edit[-1]:
                processor_seconds(command)


if __name__ == "__main__":
    main()
