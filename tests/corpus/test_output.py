import gzip
import json
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.errors import ShiwakeError
from pipelines.formats.jsonl import json_line, write_jsonl


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\n\x85\x9b\u2028")))
def test_any_text_is_one_line_that_reads_back(text):
    (line,) = json_line({"text": text}).decode().splitlines()
    assert json.loads(line) == {"text": text}
    assert "\x9b" not in line and "\x1b" not in line


@pytest.mark.parametrize(("name", "opener"), [("a.jsonl", open), ("a.jsonl.GZ", gzip.open), ("a.xz", lzma.open)])
def test_the_name_chooses_the_compression(tmp_path, name, opener):
    assert write_jsonl(str(tmp_path / name), ["仕分け"]) == 1
    with opener(tmp_path / name, "rb") as file:
        assert file.read() == '"仕分け"\n'.encode()


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ShiwakeError])
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure):
    def records():
        yield 1
        raise failure

    (tmp_path / "out").write_text("old")
    with pytest.raises(failure):
        write_jsonl(str(tmp_path / "out"), records())
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"out": "old"}
