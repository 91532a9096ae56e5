"""run_templates.py fstmorph|fluent prints the seconds that one rendering of a message takes in a warm process."""

import sys
import time

ROWS = [{"user": f"User{number}", "n": number % 1000} for number in range(20_000)]
WARM_UP_ROWS = 50
TEMPLATE = "{$user} sent {$n} {file}."
FLUENT_MESSAGE = """
sent = { $user } sent { $n } { $n ->
    [one] file
   *[other] files
}.
"""


def load_renderer(tool):
    """Return a tool's function from a row of values to the message."""
    if tool == "fluent":
        from fluent.runtime import FluentBundle, FluentResource

        bundle = FluentBundle(["en"], use_isolating=False)
        bundle.add_resource(FluentResource(FLUENT_MESSAGE))
        pattern = bundle.get_message("sent").value
        return lambda row: bundle.format_pattern(pattern, row)[0]
    import fstmorph

    return fstmorph.load().template(TEMPLATE).render


def main(tool):
    render = load_renderer(tool)
    warm_up = [render(row) for row in ROWS[:WARM_UP_ROWS]]
    assert warm_up[1:3] == ["User1 sent 1 file.", "User2 sent 2 files."]
    start = time.perf_counter()
    for row in ROWS:
        render(row)
    print((time.perf_counter() - start) / len(ROWS))


if __name__ == "__main__":
    main(*sys.argv[1:])
