import pytest

from tests.support.mongod import free_port
from tests.support.web import page


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-a url=example", "not a web address"),
        ("-a url=file:///etc", "not a web address"),
        ("-a url=http://me:hunter2@a.localhost/", "password"),
        ("-a dept=1", "no argument -a dept"),
        ("-a depth=two", "-a depth cannot be 'two'"),
        ("-a profile=missing.toml", "missing.toml"),
        ("--profile mine.toml", "-a profile=mine.toml"),
        ("-s SHIWAKE_STOR=x", "did you mean SHIWAKE_STORE?"),
        ("-s SHIWAK_STORE=x", "begin with SHIWAKE_"),
        ("-s SHIWAKE_ANALYZER=juman", "choose"),
        ("-s SHIWAKE_MAX_PAGES=-1", "SHIWAKE_MAX_PAGES"),
        ("-s SHIWAKE_TAG_WEIGHTS=title", "JSON object"),
        ("-s SHIWAKE_USER_DICTIONARY=missing.txt", "missing.txt"),
        ("-s SHIWAKE_CLASSIFIER=nothing", "nothing"),
        ("-s DOWNLOAD_DELAY=soon", "DOWNLOAD_DELAY"),
        ("-s JOBDIR=job", "JOBDIR"),
        ("-s LOG_LEVEL=LOUD", "LOG_LEVEL"),
        ("--logfile no/folder/log", "cannot write the log"),
        ('-s ITEM_PIPELINES={"no.Such":1}', "ITEM_PIPELINES"),
        ("-s SHIWAKE_STORE=no/folder/a.db", "no/folder/a.db"),
        ("-s SHIWAKE_STORE=mongo://me:hunter2@host/db", "mongodb://host/database"),
        ("-s SHIWAKE_STORE=mongodb://me:hunter2/x@127.0.0.1/db", "percent-encoded"),
        ("-s SHIWAKE_STORE=mongodb://me:hunter2@127.0.0.1:{port}/db", "cannot reach MongoDB"),
    ],
)
def test_one_line_and_no_request(web, shiwake, arguments, message):
    arguments = arguments.replace("{port}", str(free_port())).split()
    line = shiwake.refuses("crawl", "directory", "-a", f"url={web.site('a').url()}", *arguments)
    assert message in line and "hunter2" not in line
    assert web.hits == []


def test_a_wrong_mongodb_password_is_not_printed(shiwake, mongo_url):
    line = shiwake.refuses("export", "-", SHIWAKE_STORE=mongo_url.replace("//", "//me:hunter2@"))
    assert "Authentication failed" in line and "hunter2" not in line


def test_settings_come_from_the_environment_unless_typed(shiwake):
    shiwake.env["SHIWAKE_STORE"] = "env.db"
    assert "env.db" in shiwake.refuses("label")
    assert "typed.db" in shiwake.refuses("label", SHIWAKE_STORE="typed.db")
    shiwake.env["SHIWAKE_CONTCT"] = "x"
    assert "SHIWAKE_CONTACT" in shiwake.refuses("label")


def test_a_store_keeps_to_one_tokenizer(web, shiwake):
    shiwake.crawl(web.directory({"A": [web.site("a", {"/": page("a teapot")}).url()]}))
    assert "shiwake rebuild -s SHIWAKE_ANALYZER=janome" in shiwake.refuses(
        "crawl", "directory", SHIWAKE_ANALYZER="janome"
    )
    shiwake.crawl()
