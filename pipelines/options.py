"""Every SHIWAKE_ setting: its type, its default and its checks. `max_pages` is SHIWAKE_MAX_PAGES, and so on."""

import difflib
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_origin

import msgspec
from msgspec import Meta

from classifiers.errors import ShiwakeError

PREFIX = "SHIWAKE_"
Count = Annotated[int, Meta(ge=0, le=10**12)]
Positive = Annotated[int, Meta(ge=1, le=10**12)]
Seconds = Annotated[float, Meta(ge=0, le=10**9)]
Interval = Annotated[float, Meta(ge=1, le=10**9)]
Paths = Annotated[tuple[str, ...], Meta(description="category paths")]
Words = str | tuple[str, ...]
"""A file's name, or the words themselves, as a loaded model brings them."""

BINARY_EXTENSIONS = (
    "7z aac ai aif aiff apk au avi avif bin bmp bz2 cab class css csv deb dll dmg doc docx dvi eot epub eps exe"
    " flac flv gif gz hqx ico iso jar jpe jpeg jpg js json lha lzh m4a m4v mid midi mkv mov mp3 mp4 mpeg mpg msi"
    " odp ods odt ogg otf pdf png pps ppt pptx ps psd qt ra ram rar rm rpm rss rtf sit svg swf tar tbz tgz tif"
    " tiff ttf wav webm webp wma wmv woff woff2 xls xlsx xz z zip zst"
)
BADGE_HOSTS = (
    "addthis.com addtoany.com adobe.co.jp adobe.com apple.com b.hatena.ne.jp blog.with2.net blogmura.com"
    " creativecommons.org facebook.com feedly.com getpocket.com google.com instagram.com java.com line.me"
    " linkedin.com macromedia.co.jp macromedia.com microsoft.co.jp microsoft.com mozilla.org netscape.co.jp"
    " netscape.com pinterest.com real.com realaudio.co.jp realaudio.com reddit.com sharethis.com statcounter.com"
    " tiktok.com twitter.com w3.org x.com youtube.com"
)


class Options(msgspec.Struct, frozen=True):
    store: Annotated[str, Meta(min_length=1)] = "shiwake.db"
    contact: Annotated[str, Meta(max_length=200)] = ""
    workers: Annotated[int, Meta(ge=0, le=256)] = 0

    ray_address: str = ""
    shards: Annotated[int, Meta(ge=0, le=256)] = 0
    shard: Annotated[int, Meta(ge=0, le=255)] | None = None
    shard_wait: Interval = 600

    max_pages: Count = 0
    max_seconds: Seconds = 0
    max_listings: Count = 0
    max_wait: Seconds = 120
    resume: bool = True

    first_interval: Interval = 7 * 86400
    min_interval: Interval = 86400
    max_interval: Interval = 90 * 86400

    depth: Annotated[int, Meta(ge=0, le=10)] = 2
    pages_per_listing: Positive = 50
    binary_extensions: tuple[str, ...] = tuple(BINARY_EXTENSIONS.split())
    content_types: tuple[str, ...] = ("text/html", "application/xhtml+xml", "text/plain")
    badge_hosts: tuple[str, ...] = tuple(BADGE_HOSTS.split())
    stay_in_user_folder: bool = True
    allowed_domains: tuple[str, ...] = ()
    link_policy: str = ""
    exclude: Paths = ()
    adult: bool = False
    max_links: Annotated[int, Meta(ge=1, le=3000)] = 2000
    max_category_pages: Positive = 200
    max_barren_pages: Positive = 500
    import_reach: Literal["public", "private", "loopback"] = "public"
    render: Literal["auto", "always", "never"] = "auto"
    browser: str = ""
    render_seconds: Annotated[float, Meta(ge=1, le=600)] = 20
    max_analysis_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30

    tag_weights: dict[str, float] = msgspec.field(default_factory=dict)
    analyzer: Literal["mecab", "janome"] = "mecab"
    user_dictionary: Words = ""
    stop_words: Words = ""

    classifier: str = "linear"
    link_weights: tuple[Annotated[float, Meta(ge=0, le=100)], ...] = (1.0, 0.5)
    min_precision: Annotated[float, Meta(ge=0, lt=1)] = 0
    none_of_these: bool = True
    url_rules: str = ""
    classifier_options: dict[str, Any] = msgspec.field(default_factory=dict)


_TYPES = {field.name: field.type for field in msgspec.structs.fields(Options)}
_RENDER = dict.fromkeys(("on", "true", "yes", "1"), "always") | dict.fromkeys(("off", "false", "no", "0"), "never")
_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_TRUTH = {"yes": True, "on": True, "no": False, "off": False}


def given_options(*sources: Mapping[str, object]) -> dict[str, Any]:
    """The checked SHIWAKE_ values in the sources, by field name. A later source overrides an earlier one."""
    given = {
        setting: value for source in sources for setting, value in source.items() if setting.upper().startswith(PREFIX)
    }
    return {_field_name(setting): parse_option(_field_name(setting), value) for setting, value in given.items()}


def parse_option(name: str, value: object, called: str | None = None) -> Any:
    kind = _TYPES[name]
    if name == "link_policy" and isinstance(value, type):
        value = f"{value.__module__}.{value.__qualname__}"
    try:
        return msgspec.convert(_from_text(value.strip(), kind) if isinstance(value, str) else value, kind, strict=False)
    except msgspec.DecodeError as error:
        raise ShiwakeError(f"{called or setting_name(name)} cannot be {value!r}: {_wanted(kind, error)}") from None


def setting_name(name: str) -> str:
    return PREFIX + name.upper()


def _field_name(setting: str) -> str:
    name = setting[len(PREFIX) :].lower()
    if name in _TYPES and setting.isupper():
        return name
    nearest = difflib.get_close_matches(name, _TYPES, 1)
    hint = f"did you mean {setting_name(nearest[0])}?" if nearest else "docs/reference/settings.md lists them"
    raise ShiwakeError(f"there is no setting {setting}; {hint}")


def _from_text(text: str, kind: Any) -> object:
    origin = get_origin(kind)
    if kind in (Seconds, Interval) and (span := re.fullmatch(r"(\d+\.?\d*) ?(s|m|min|h|d|days?)", text.lower())):
        return float(span[1]) * _UNITS[span[2][0]]
    if kind == Paths:
        # A category's name may have spaces.
        return msgspec.json.decode(text) if text.startswith("[") else re.findall(r"[^\s,;、][^,;、]*", text)
    if origin is dict or (origin is tuple and text.startswith("[")) or (kind == Words and text.startswith('["')):
        return msgspec.json.decode(text or "{}")
    if origin is tuple:
        return re.findall(r"[^\s,;、]+", text)
    if origin is Literal:
        word = text.lower()
        return _RENDER.get(word, word) if "always" in kind.__args__ else word
    return _TRUTH.get(text.lower(), text) if kind is bool else text


def _wanted(kind: Any, error: Exception) -> str:
    if get_origin(kind) is Literal:
        return "choose " + " or ".join(kind.__args__)
    if get_origin(kind) is dict:
        return f'write a JSON object such as {{"name": 2}} ({error})'
    wanted = str(error).replace(", got `str`", "").replace("Expected", "expected")
    return wanted.replace("`int`", "a whole number").replace("`float`", "a number").replace("`bool`", "true or false")
