import pytest

from classifiers.errors import ShiwakeError
from pipelines.images.results_file import read_results

IMAGE, PAGE = "http://a.test/1.jpg", "http://a.test/"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "results").write_bytes(text.encode(encoding))
    return list(read_results(str(tmp_path / "results")))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f'\r\n{{"image": "{IMAGE}", "page": "{PAGE}"}}\r\n', "utf-8-sig"),
        (f'[{{"imageUrl": "/1.jpg",\n"url": "{PAGE}"}}]', "utf-8"),
        (f"My search\n\nPage URL;Image URL\n{PAGE};{IMAGE}\n;\n", "utf-8"),
        (f"画像のURL,掲載ページ\r\n{IMAGE},a.test\r\n", "cp932"),
        (f"{PAGE}\t{IMAGE}\r\n", "utf-16"),
    ],
)
def test_files_as_people_save_them(tmp_path, text, encoding):
    assert [(row.image, row.page) for row in read(tmp_path, text, encoding)] == [(IMAGE, PAGE)]


def test_bad_rows_are_reported_and_the_rest_kept(tmp_path):
    script, short, good = read(tmp_path, f"image,page\njavascript:go(),{PAGE}\n{IMAGE}\n{IMAGE},{PAGE}\n")
    assert "line 2: the image" in str(script)
    assert "line 3: the page" in str(short)
    assert good.image == IMAGE


def test_columns_are_not_guessed_where_either_could_be_the_image(tmp_path):
    with pytest.raises(ShiwakeError, match="head them"):
        read(tmp_path, f"{PAGE}a,{PAGE}b\n")
