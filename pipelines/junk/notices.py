"""Patterns for each kind of junk page. They read text that is NFKC-normalised and in lower case."""

import re
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Notice:
    reason: str
    heading: re.Pattern[str]
    """Must be the whole of a line, or of one part of the title."""
    statement: re.Pattern[str]
    """May be anywhere in a line, so it must speak of the page itself."""
    room: int
    """How many bytes of other prose such a page usually has."""
    unless: re.Pattern[str] | None = None
    """The start of a line that shows the page to be something else, where its title is no notice."""


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_HOST = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,3}\.[a-z]{2,12}"
_PAGE = r"(?:web ?)?(?:page|file|url|document|article|post|resource|content)"
_SITE = r"(?:web ?|home ?)?(?:site|page|section|area|blog|store|shop)"
_NOW = r"(?:(?:currently|still|now|presently|temporarily) )?"
_UNFINISHED = (
    r"(?:under (?:heavy )?(?:(?:re-?)?construction|development|maintenance)|coming soon|launching soon"
    r"|being (?:re)?(?:built|designed|developed)|(?:down for|undergoing) (?:scheduled )?maintenance)"
)
_PAGE_JA = r"(?:ページ|ファイル|記事|url|コンテンツ)"
_SITE_JA = r"(?:ウェブ|web|ホーム)?(?:サイト|ページ|ブログ|hp)"
_NOW_JA = r"(?:(?:ただいま|ただ今|只今|現在)[、, ]?)"
_UNFINISHED_JA = r"(?:工事|準備|作成|制作|製作|構築|改装|リニューアル|メンテナンス)(?:作業|準備|工事)?中"
_MISSING_JA = r"(?:見つかりません|みつかりません|見つけることができません|存在しません|存在しないか)"

NOTICES = (
    Notice(
        "bot challenge",
        _any(
            r"just a moment|one moment,? please|attention required|access denied|security check(?:point)?",
            r"(?:human|bot) verification(?: required)?|robot check|are you (?:a )?(?:robot|human)|captcha",
            r"pardon our interruption|ddos-guard|checking your browser|request rejected",
            r"しばらくお待ちください|セキュリティ(?:チェック|確認|検証)|アクセスが(?:拒否|制限|ブロック)されました",
        ),
        _any(
            r"checking (?:your browser before|if the site connection is secure)",
            r"(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|'re) (?:a human|human|not a (?:ro)?bot)",
            r"enable javascript and cookies to continue|needs to review the security of your connection",
            r"unusual (?:traffic|activity) from your|made us think you were a bot|incapsula incident id",
            r"complete the (?:security check|captcha)(?: below)? to (?:access|continue)|sorry, you have been blocked",
            r"(?:ロボット|ボット)で(?:は)?ないことを(?:確認|証明)(?:し|させ)|人間であることを(?:確認|証明)し",
            r"(?:ブラウザー?|接続の(?:安全性|セキュリティ))を(?:確認|チェック)しています|通常と異なるトラフィックが",
        ),
        600,
        # A contact or login form may have a CAPTCHA too.
        _any(r"(?:your )?(?:name|e-?mail|message|comment|password)\b|お名前|氏名|メールアドレス|パスワード"),
    ),
    Notice(
        "default page",
        _any(
            r"welcome to (?:nginx|openresty|tengine|centos|xampp)(?: on [\w ]+)?|it works",
            r"iis\d*(?: windows(?: server)?)?",
            r"apache2? \w+ default page|(?:apache )?http server test page.*|apache tomcat/[\d.]+|caddy works",
            r"test page for (?:the )?(?:apache|nginx|http server).*|(?:web server's|domain) default page",
            r"default (?:web ?site |server )?page|(?:サーバー?)?(?:初期|デフォルト)ページ",
        ),
        _any(
            r"if you see this page, the \w+ web (?:server|platform)|successfully installed tomcat",
            r"this is the default (?:welcome |web |index(?:\.html)? )?page (?:for|used|that)",
            r"this page is used to test the proper operation|web server (?:software )?is running,? but no content",
            r"you see this page because there is no web ?site|this (?:is a )?placeholder (?:page )?for (?:the|this) ",
            r"upload your (?:own )?(?:web ?site |site )?files to (?:replace|the public_html)",
            r"この(?:ページ|画面)は.{0,30}(?:初期|デフォルト)(?:の)?(?:ページ|画面)です",
            r"サーバー?(?:の|上に)?(?:初期ページです|ファイルをアップロードしてください)",
        ),
        800,
    ),
    Notice(
        "parked",
        _any(
            rf"(?:{_HOST}|(?:this )?domain(?: name)?) (?:is |may be |has )?(?:for sale|parked|expired)",
            r"parked domain|domain parking page|buy this domain|ドメイン(?:販売中|パーキング|の?有効期限切れ)",
        ),
        _any(
            rf"(?:(?:this|the) domain(?: name)?(?: {_HOST})?|\.[a-z]{{2,12}}) (?:is|may be|might be) {_NOW}"
            r"(?:(?:available |listed |up )?for (?:sale|purchase)|parked)",
            r"(?:buy|purchase|inquire about|offer (?:on|for)) this domain|this (?:web ?)?page is parked",
            r"this domain(?: name)?(?: registration)? "
            r"(?:has expired|(?:has been|was|is) (?:just |recently )?registered)",
            r"このドメイン名?(?:\W?[a-z0-9.-]+\W?)?[はをの、 ].{0,30}"
            r"(?:販売中|販売され|売り出|売りに出|購入(?:でき|する|いただ|可能)|取得されて|期限が切れ|パーキング)",
        ),
        600,
    ),
    Notice(
        "soft 404",
        _any(
            rf"(?:(?:http )?(?:error )?404(?: error)?\W*)?(?:(?:{_PAGE} )?not found|nothing found)(?:\W*404)?",
            rf"(?:http )?(?:error )?404(?: error| ?エラー)?|no such {_PAGE}|{_PAGE} (?:does not exist|cannot be found)",
            rf"(?:404\W*)?(?:お探しの|指定された)?{_PAGE_JA}[がは]{_MISSING_JA}(?:でした)?",
        ),
        _any(
            rf"{_PAGE} (?:that )?you(?:'re|'ve| are| were| have)? (?:requested|looking for|asked for|tr\w+ to \w+)"
            r".{0,30}(?:not|n't|no longer|removed|moved or)",
            rf"(?:requested|this|that) {_PAGE}(?: /\S*)? (?:(?:was|could|can|does) ?(?:not|n't)|can't|no longer) "
            r"(?:be )?(?:found|exist)",
            rf"we (?:can't|cannot|couldn't|could not|were unable to) (?:seem to )?find (?:the|that|this) {_PAGE}",
            r"nothing was found at this location",
            rf"(?:お探しの|ご?指定(?:の|された)|(?:アクセス|リクエスト|要求)(?:された|しようとした|いただいた)){_PAGE_JA}"
            rf".{{0,40}}(?:{_MISSING_JA}|削除され)",
        ),
        300,
    ),
    Notice(
        "server error",
        _any(
            r"(?:(?:http )?(?:error )?50[0234]\W*)?(?:internal server error|bad gateway|gateway time-?out)",
            r"(?:503\W*)?service (?:temporarily )?unavailable|database (?:connection )?error",
            r"(?:データベース(?:接続)?(?:確立)?|内部サーバー?|システム)エラー(?:が発生しました)?",
        ),
        _any(
            r"^error establishing a database connection|^(?:could not|unable to|can't) connect to (?:the )?database",
            r"the server encountered an internal error|データベース(?:に|への)接続(?:できません|に失敗しました)",
        ),
        300,
    ),
    Notice(
        "under construction",
        _any(
            rf"(?:{_SITE} )?{_NOW}{_UNFINISHED}|maintenance mode",
            rf"(?:{_SITE_JA}は?)?{_NOW_JA}?{_UNFINISHED_JA}(?:です)?|近日(?:公開|オープン)(?:予定)?(?:です)?",
        ),
        _any(
            rf"(?:this|our|my|the) (?:new )?{_SITE} is {_NOW}{_UNFINISHED}|we(?:'re| are) {_NOW}under construction",
            rf"we(?:'re| are) {_NOW}(?:working on|building) (?:our|a) new (?:web ?)?site",
            rf"{_SITE_JA}[はをの]?[、, ]?{_NOW_JA}?{_UNFINISHED_JA}(?:です|で[ご、]|のため|につき|とな)",
        ),
        120,
    ),
)
