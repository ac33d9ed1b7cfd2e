import signal
import subprocess
import sys

import pytest

from pipelines.exporting.folder import replacing_folder
from pipelines.formats.jsonl import write_jsonl
from pipelines.formats.output import open_output

KILLED = """
import os, pathlib, signal, sys
from pipelines.formats.drafts import NEW, draft_file, draft_folder, swap_in

def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)

def rename(path, target):
    die() if path.name == NEW and sys.argv[2] == "between renames" else os.rename(path, target)

place, pathlib.Path.rename = pathlib.Path(sys.argv[1]), rename
with draft_file(place), draft_folder(place) as draft:
    (draft / NEW).mkdir()
    (draft / NEW / "file").write_text("new")
    if sys.argv[2] != "writing":
        swap_in(draft, place / "set")
    die()
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(("moment", "kept"), [("writing", "old"), ("between renames", "old"), ("tidying", "new")])
def test_the_next_export_clears_up_after_a_kill(tmp_path, moment, kept):
    (tmp_path / "set").mkdir()
    (tmp_path / "set/file").write_text("old")
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, moment]).returncode == -signal.SIGKILL
    assert len(list(tmp_path.glob(".shiwake-*.part"))) == 2
    write_jsonl(str(tmp_path / "other.jsonl"), [1])
    assert names(tmp_path) == ["other.jsonl", "set"] and (tmp_path / "set/file").read_text() == kept


def test_live_drafts_and_other_files_stay(tmp_path):
    (tmp_path / "mine").mkdir()
    theirs = ["video.part", ".shiwake-notes.part", "mine/file"]
    for name in theirs:
        (tmp_path / name).write_text("mine")
    (tmp_path / ".shiwake-0123abcd.part").symlink_to("mine")
    with open_output(str(tmp_path / "a")) as file, replacing_folder(str(tmp_path / "set")) as folder:
        write_jsonl(str(tmp_path / "b"), [1])
        file.write(b"mine")
        (folder / "file").write_text("mine")
    assert {(tmp_path / name).read_text() for name in (*theirs, "a", "set/file")} == {"mine"}
    assert (tmp_path / ".shiwake-0123abcd.part").is_symlink() and len(names(tmp_path)) == 7


def test_a_dead_draft_does_not_make_a_folder_someone_elses(tmp_path):
    (tmp_path / ".shiwake-0123abcd.part").write_text("half")
    with replacing_folder(str(tmp_path)):
        pass
    assert names(tmp_path) == []
