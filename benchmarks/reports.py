"""Keeping a benchmark's results in a JSON file, and laying them out for a page of the docs."""

import fcntl
import json
from contextlib import contextmanager


@contextmanager
def updated_results(path, new_results):
    """Add `new_results` to the JSON object in a file, and yield all that it then holds.

    The file has one result on each line, sorted by name. It stays locked until the block ends, so that commands that
    run side by side lose none of each other's results, and write their page in turn.
    """
    with path.open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        results = json.loads(file.read() or "{}") | new_results
        lines = [f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results)]
        file.truncate(0)
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
        yield results


def markdown_table(header, rows):
    rule = ["---"] * len(header)
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows))
