"""The English and Japanese words by which directories mark the parts of their pages."""

import re


def _any_of(*lines: str) -> re.Pattern[str]:
    return re.compile("(?:" + "|".join(lines) + ")", re.IGNORECASE)


# Link texts, matched whole.
BOILERPLATE = _any_of(
    r"about (?:us|me|th(?:is|e) \w+)|contact(?: us| me)?|privacy policy|terms(?: of \w+| (?:and|&) \w+)?",
    r"(?:log|sign) ?(?:in|out|up)|register|my account|site ?map|advanced search|advertise(?: \w+ us| here)?",
    r"(?:add|submit|suggest|modify|update|edit|report)(?: (?:an?|your|this|new|broken|dead))*"
    r"(?: (?:url|site|website|link|listing|category|page|resource|abuse)s?)?(?: here)?",
    r"(?:add|submit|suggest)(?: an?| your| new)+ \w+|(?:how to )?contribut(?:e|ing|ors)(?: guide(?:lines)?)?",
    r"licen[cs]e|code of conduct|changelog|imprint|impressum",
    r"print(?: this \w+|able version|er.friendly.*)|sort(?:ed)? by.*|what'?s (?:new|cool)|guest ?book",
    r"(?:new|latest|popular|top|cool|random)(?: rated)? (?:link|site|listing)s?|top (?:rated|hits)",
    r"(?:go |return |back )(?:back|up|home|to .*)|back|up|top|home ?page|main page|permalink|rss(?: feed)?",
    r"(?:read |see |view |show )?(?:more|all)(?: info)?|details|cached?|rate(?: it)?|become an editor",
    r"(?:follow|like|find|visit) us.*|share(?: (?:on|via|this).*)?|tweet|powered by.*|valid x?html.*",
    r"(?:お?問い?合わ?せ|利用規約|プライバシーポリシー|個人情報保護方針|免責事項|会社概要|運営者?(?:会社|情報))",
    r"(?:この|当).{0,10}について|リンクについて",
    r"サイトマップ|ログイン|ログアウト|広告掲載.*|更新履歴|使い方|詳細.{0,3}",
    r"(?:新規|サイト|リンク)?の?(?:登録|推薦|申請|変更|修正|削除)(?:[・/](?:変更|修正|削除))*(?:する)?",
    r"管理(?:者用|室)",
    r".{0,12}(?:戻る|もどる)|(?:トップ|ホーム|top|home)(?:ページ)?へ",
    r"トップ(?:ページ)?|新着(?:情報|サイト)?|お知らせ",
    r"(?:人気|アクセス)?ランキング|.{1,6}順",
    r"印刷(?:用.*|する)|もっと見る|リンク切れ.*|苦情|ランダム|シェア|ツイート",
)
# These are also the names of real categories, so the company they keep decides.
MAYBE_BOILERPLATE = _any_of(
    r"home|about|help|faq|search|print|privacy|legal|blog|forums?|news|new|popular|random|profile|links|index",
    r"english|japanese|deutsch|français|español|日本語|中文|한국어|en|ja|jp|bbs|diary|e?-?mail",
    r"ホーム|ヘルプ|検索|更新|印刷|掲示板|日記|プロフィール|自己紹介|メール|リンク",
)
NEXT = _any_of(
    r"(?:next|older)(?: (?:page|posts|entries|\d+))?(?: (?:results|sites|links))?",
    r"(?:load )?more (?:results|sites|links)",
    r"次へ?|つぎへ?|次の?ページへ?|次頁|次の\s?\d+\s?件.{0,3}|続き",
)
PREVIOUS = _any_of(r"(?:prev(?:ious)?|newer|first|last)(?: page| \d+)?|前へ?|前の.{1,8}|最初へ?|最後へ?")
INDEX_LETTER = _any_of(
    r"[a-zａ-ｚ#]|[a-z]\s?[-–]\s?[a-z]|0\s?-\s?9", r"[ぁ-んァ-ン](?:行|[〜～-][ぁ-んァ-ン])?|英数字?"
)
MORE = _any_of(
    r"(?:(?:view|see|show|browse) (?:all|more)(?: [a-z]+){0,2}|more|all"
    r"|もっと見る|(?:すべて|全て|一覧)を?(?:見る|表示)|一覧へ?)[\W\d]*"
)
WEB_RING = _any_of(r"(?:next|prev(?:ious)?|random) site|[次前]のサイトへ?")
VISIT = _any_of(
    r"try(?: it)?(?: now| free)?|learn more|get it|download",
    r"(?:visit|go to|open|view)(?: the| this)?(?: (?:web ?)?site| page)?",
    r"(?:official )?(?:web ?)?site|home ?page",
    r"(?:click )?here|link|url|go|hp|こちら|リンク|訪問する",
    r"(?:公式)?(?:サイト|ホームページ|hp)(?:へ|を見る|はこちら)?",
)
RANK = _any_of(r"(?:no\.? ?|第)?\d+位?|new|hot|新着")
VISIT_WORD = _any_of(r"^(?:visit|go to|open|launch|try)\b|web ?site|home ?page|公式|サイト[へを]|ホームページ")
# An entry's further links.
SECONDARY = _any_of(
    r"(?:view |live |online )?(?:demo|preview|source(?: ?code)?|code|repo(?:sitory)?|docs?|documentation)",
    r"(?:view |source |code )?(?:on )?git(?:hub|lab)(?: repo(?:sitory)?)?|licen[cs]e|stars?|mirror|archived?",
    r"twitter|facebook|instagram|youtube|linkedin|mastodon|discord|rss|atom|feed|pdf|slides|video|paper|map",
    r"read more|(?:view |more )?details|more info(?:rmation)?|詳細.{0,3}|詳しく.{0,3}|続きを読む",
    r"デモ|ソース(?:コード)?|リポジトリ|ドキュメント|ライセンス|地図|ミラー|フィード",
)

# Headings, matched whole. These name a part of the page where they stand over most of it.
PART = _any_of(
    r"(?:(?:all|our|the|useful|external|related|recommended|list of|browse(?: by)?) )?"
    r"(?:(?:web ?)?sites?|links?|listings?|entries|results|software|tools?|resources?|projects|items|categor(?:y|ies)"
    r"|packages|crates|apps|products|companies)"
    r"(?: list)?|(?:the )?list|directory|tags|menu|navigation|メニュー",
    r"(?:(?:関連|外部|おすすめ|登録|参考)?(?:リンク|サイト|カテゴリー?))(?:集|一覧)?|一覧|概要",
)
CATEGORIES = _any_of(
    r"(?:(?:browse|explore|view|see|by|all|top) )*categor(?:y|ies)|(?:カテゴリー?|ジャンル)(?:一覧)?|分類|分野"
)
NO_TOPIC = _any_of(
    r"(?:table of )?contents?|toc|index|on this page|in this (?:article|section)|目次|もくじ",
    r"all(?: (?:sites|links|tools|resources|projects))?|(?:sites?|links?|tools?) list|overview|一覧|すべて|全て",
    r"(?:also )?worth mentioning|honou?rable mentions",
    r"(?:(?:browse|explore|by|all|top|popular|featured) )*(?:(?:sub)?categor(?:y|ies)|tags|tag cloud)",
    r"(?:サブ)?カテゴリー?(?:一覧)?",
)
ABOUT_THE_LIST = _any_of(
    r"(?:how to )?contribut\w+(?: guidelines?)?|licen[cs]e|copyright|acknowledge?ments?|credits|(?:special )?thanks",
    r"(?:our )?(?:sponsors?|backers|maintainers?)|authors?|footnotes|disclaimer|contact(?: us)?|about(?: us| me)?",
    r"ライセンス|謝辞|脚注|免責事項|お?問い?合わ?せ先?|(?:この|当)(?:サイト|ページ)について|リンクについて",
)

# The start of a line that introduces links.
CROSS_REFERENCE_LABEL = _any_of(
    r"see also|related (?:categor|topic|section)\w+|(?:this category )?(?:in )?other languages",
    r"関連(?:する)?(?:カテゴリー?|ジャンル|分野|項目)|[他別]の(?:言語|カテゴリー?)|参照|こちらも(?:どうぞ|参照)",
)
ADVERT_LABEL = _any_of(
    r"(?:our )?sponsor(?:s|ed)?(?: (?:links?|listings?|results|sites?|by))?|advertisements?",
    r"ads?(?: by \w+)?|pr",
    r"share(?: this(?: \w+)?)?|follow us(?: on)?|広告|スポンサー(?:ド?リンク|サイト)?|提供",
)
CREDIT_LABEL = _any_of(r"(?:contributors|maintainers|credits|thanks to)(?=[:：])")
HIGHLIGHTS_LABEL = _any_of(
    r"(?:latest|newest|new|recent|recently added|most popular) (?:links|sites|listings|additions)",
    r"新着(?:サイト|リンク|情報)|(?:人気|アクセス)ランキング",
)
SUBCATEGORY_LABEL = _any_of(r"sub-?(?:categor|topic|section)\w+|(?:サブ|下位|小)(?:カテゴリー?|ジャンル|分類)")
# Anywhere in a line.
CREDIT = _any_of(
    r"©|\(c\) ?\d{4}|copyright (?:\(c\)|\d{4})|all rights reserved",
    r"(?:powered|hosted|designed) by|best viewed",
    r"(?:script|cgi|design) by|推奨(?:環境|ブラウザ)|壁紙は|素材(?:は|提供)",
)

# A folder or file name in an address, matched whole.
BOILERPLATE_STEP = _any_of(
    r"about(?:[-_]?us)?|contact(?:[-_]?us)?|log(?:in|out)|sign[-_]?(?:in|up)|regist\w{0,7}|terms|sitemap|admin",
    r"(?:add|submit|suggest|edit|modify|report)(?:[-_]?(?:url|link|site))?|flag|abuse|rate|vote|share|print|feed",
    r"rss|search|author|wp-login",
)
REDIRECTOR_STEP = _any_of(
    r"(?:go|goto|out|outbound|jump|redir|redirect|click|visit|track|away|exit)(?:[-_]?(?:to|link|url|site))?|r|rd"
)
CATEGORY_WORD = _any_of(
    r"(?<![a-z])(?:(?-i:c)|cid|cat|catid|categor[a-z]+|viewcat|genre|dir|topics?|tags?|links?)(?![a-z])"
)
