"""MkDocs hooks that let the same Markdown work in the repository and on the docs site.

MkDocs publishes only docs/, but the pages also link to grammars, notebooks and the README. So the site gets the
layout of the repository: README.md is its front page, the manual is under docs/, and a relative link needs no change.
"""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
PUBLISHED_FILES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", "LICENSE", "NOTICE"]
PUBLISHED_FOLDERS = ["docs", "grammars", "notebooks"]
MODEL_CARDS = "models/*/README.md"
TABLE_ROW = re.compile(r"^\|.*", re.MULTILINE)
CODE_SPAN = re.compile(r"(`+).+?\1")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Return the theme's files, and ours under their paths in the repository."""
    theme_files = [file for file in files if file.src_dir != config.docs_dir]
    paths = [*PUBLISHED_FILES, *(card.relative_to(ROOT).as_posix() for card in sorted(ROOT.glob(MODEL_CARDS)))]
    for folder in PUBLISHED_FOLDERS:
        paths += _files_under(folder)
    our_files = [File(path, str(ROOT), config.site_dir, config.use_directory_urls) for path in paths]
    return Files([*theme_files, *our_files, _grammar_listing(config)])


def on_page_markdown(markdown: str, **_: object) -> str:
    """Rewrite the two things that a repository's viewer shows and MkDocs doesn't."""
    # A link to a folder needs a page to land on.
    markdown = re.sub(r"\]\(((?:\.\./)*grammars)/?\)", r"](\1/index.md)", markdown)
    # GitHub needs `\|` for a bar in a table, even inside code. There MkDocs would show the backslash.
    return TABLE_ROW.sub(lambda row: CODE_SPAN.sub(_without_escaped_bars, row[0]), markdown)


def _files_under(folder: str) -> list[str]:
    """Return the paths of a folder's files from the repository's root, without hidden files and caches."""
    paths = [path.relative_to(ROOT) for path in sorted((ROOT / folder).rglob("*")) if path.is_file()]
    return [path.as_posix() for path in paths if not any(part.startswith((".", "__")) for part in path.parts)]


def _grammar_listing(config: MkDocsConfig) -> File:
    lines = [f"- [{path}](../{path})" for path in _files_under("grammars")]
    content = "# Example grammars\n\n" + "\n".join(lines)
    return File.generated(config, "grammars/index.md", content=content, inclusion=InclusionLevel.NOT_IN_NAV)


def _without_escaped_bars(code: re.Match[str]) -> str:
    return code[0].replace(r"\|", "|")
