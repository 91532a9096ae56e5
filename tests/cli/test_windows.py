"""What differs on Windows, with the system's answers mocked."""

import io
import os
from pathlib import PureWindowsPath
from types import SimpleNamespace
from unittest import mock

import pytest

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.sources import names_below_common_folder


@pytest.fixture
def click_on_windows(monkeypatch):
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))


@pytest.mark.usefixtures("click_on_windows")
def test_arguments_are_not_expanded(run, written, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", "/home/ann")
    written("texts/a.txt", "One.")
    written("texts/b.txt", "Two.")
    assert run("tokenize", "-i", "texts/*.txt", "-o", "out").code == 0
    assert (tmp_path / "out" / "b.txt").read_text() == "Two .\n"
    for text in ("It is in $HOME.", "~", "*"):
        assert run("inflect", text).out == f"{text}\n"


def test_an_open_pipe_pauses_though_it_cannot_be_asked(monkeypatch):
    """There, `select` takes only sockets, and a pipe says that it can seek."""

    class WindowsPipe(io.BufferedReader):
        def seekable(self):
            return True

    monkeypatch.setattr("select.select", mock.Mock(side_effect=OSError(10038, "not a socket")))
    read_end, write_end = os.pipe()
    os.write(write_end, b"cats\n")
    os.close(write_end)
    with WindowsPipe(io.FileIO(read_end)) as pipe:
        assert list(Feed(pipe, "utf-8").blocks(is_lenient=False))[:2] == ["cats\n", None]


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["C:/texts/a.txt", "c:/Texts/new/b.txt"], ["a.txt", "new/b.txt"]),
        (["C:/old/a.txt", "C:/new/a.txt"], ["old/a.txt", "new/a.txt"]),
        (["C:/texts/a.txt", "D:/texts/a.txt"], ["C/texts/a.txt", "D/texts/a.txt"]),
        (["C:/a.txt", "//server/my share/a.txt"], ["C/a.txt", "server/my share/a.txt"]),
        (["//?/C:/a.txt", "D:/a.txt"], ["C/a.txt", "D/a.txt"]),
    ],
)
def test_inputs_on_two_drives_get_a_folder_for_each(files, names):
    paths = [PureWindowsPath(file) for file in files]
    assert [name.as_posix() for name in names_below_common_folder(paths, [path.parent for path in paths])] == names
