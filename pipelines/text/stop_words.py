"""Words that say nothing of a page's subject. They are matched before stemming."""

_ENGLISH = """
    a about above across after again against all along also although always am among an and another any are
    around as at be because been before being below between both but by can cannot could did do does doing
    down during each either else even ever every few for from further had has have having he her here hers
    herself him himself his how however i if in into is it its itself just many may me might more most much
    must my myself neither no nor not now of off often on once only onto or other others our ours ourselves
    out over own per same shall she should since so some such than that the their theirs them themselves then
    there therefore these they this those though through thus to too toward towards under until up upon us
    very via was we were what when where whether which while who whom whose why will with within without
    would yet you your yours yourself
    aren't can't couldn't didn't doesn't don't hasn't haven't i'd i'll i'm i've isn't shouldn't they'll
    they're they've wasn't we'd we'll we're we've weren't won't wouldn't you'd you'll you're you've
    """
ENGLISH_FUNCTION_WORDS = frozenset(_ENGLISH.split())

_WEB = "click com copyright etc htm html http https nbsp please reserved www"

_JAPANESE = """
    こと もの ため とき ところ よう ほか たち など さん さま ごと あと うち それぞれ すべて
    年 月 日 時 分 人 私 方 的 等 他 中 上 下 前 後 間 際 為 事 物 様 達 氏
    場合 以上 以下 以外 以前 以降 今回 今日 現在 当時 全て 多く 一部 一つ 一方
    ページ ホームページ サイト トップ トップページ クリック
    """

STOP_WORDS = ENGLISH_FUNCTION_WORDS | frozenset(_WEB.split()) | frozenset(_JAPANESE.split())
