"""Finding a benchmark's input in the data folder, whatever its format or compression."""


def find_file(folder, stem):
    """Return the first file whose name has `stem` before a dot, as `en-ud-test.conllu.gz` has `test`."""
    paths = sorted(folder.glob(f"*{stem}.*"))
    if not paths:
        raise SystemExit(f"{folder} has no file named {stem}.")
    return paths[0]
