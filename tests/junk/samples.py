"""Model-written pages, as a reason (empty for a sound page), a title and a text."""

MENU = "Home\nAbout us\nProducts\nNews\nCareers\nContact\n"
MENU_JA = "ホーム\n会社案内\n製品情報\nお知らせ\n採用情報\nお問い合わせ\n"
PROSE = "".join(
    f"In {1990 + n} the club added another walk along the river, and printed a map of it.\n" for n in range(12)
)
PROSE_JA = "".join(f"{1990 + n}年には川沿いの新しい散歩道を整備し、その地図を会員に配りました。\n" for n in range(12))

FIRST = [
    ("soft 404", "404 Not Found", "Not Found\nThe requested URL /a.html was not found on this server."),
    ("soft 404", "Page not found | Acme", f"{MENU * 9}Oops!\nThe page you are looking for doesn't exist.\n{MENU}"),
    ("soft 404", "Acme", f"{MENU}Sorry, we couldn’t find that page."),
    (
        "soft 404",
        "山田商店",
        f"{MENU_JA}お探しのページは見つかりませんでした。\n移動または削除された可能性があります。",
    ),
    ("soft 404", "ページが見つかりません｜山田商店", f"{MENU_JA}トップへ戻る"),
    ("parked", "kites.example", "kites.example is for sale!\nMake an offer\nRelated searches\nKites\nString"),
    ("parked", "", "This web page is parked free, courtesy of a registrar.\nGet this domain"),
    ("parked", "tako.example", "このドメインは販売中です。\n購入をご希望の方はお問い合わせください。"),
    ("parked", "", "このドメインは登録サービスで取得されています。"),
    ("under construction", "Coming soon", "Acme\nLeave your email and we will tell you."),
    ("under construction", "Acme", "This site is under construction. Please come back later."),
    ("under construction", "山田商店", "ただいま工事中です"),
    ("under construction", "山田商店", f"{MENU_JA}ホームページは現在準備中です。しばらくお待ちください。"),
    ("default page", "Welcome to nginx!", "Welcome to nginx!\nIf you see this page, the nginx web server is working."),
    ("default page", "", "It works!"),
    ("default page", "IIS Windows Server", ""),
    ("default page", "サーバー初期ページ", "このページはサーバーの初期ページです。"),
    ("bot challenge", "Just a moment...", "Enable JavaScript and cookies to continue"),
    ("bot challenge", "acme.example", "Verifying you are human. This may take a few seconds."),
    ("bot challenge", "確認", "ロボットではないことを確認してください。"),
    ("", "What a 404 Not Found error means", f'Servers say "the requested URL was not found".\n{PROSE}'),
    ("", "404 Not Found", f"An essay on lost links.\n{PROSE}"),
    ("", "Hill Construction", "We have three bridges under construction in the county. Call us for a quote."),
    ("", "House for sale", "This house is for sale. Three bedrooms, a garden, and a car can be parked in front."),
    ("", "Walking club", f"{PROSE}Photos\nThis page is under construction."),
    ("", "散歩の会", f"{PROSE_JA}写真のページは準備中です。"),
    ("", "山田建設", "駅前のビルは現在工事中です。完成は来春の予定です。"),
    ("", "404エラーの直し方", "「お探しのページは見つかりません」と表示されたら、リンクを確かめましょう。"),
    ("", "Contact", f"{MENU}Name\nEmail\nMessage\nPlease confirm you are not a robot.\nSend"),
    ("", "Peugeot 404", "The Peugeot 404 is a large family car, made from 1960."),
    (
        "",
        "Cinema",
        f"{MENU}Coming soon\nThe Long River, from Friday\nNight Train, from the 20th\nTickets cost 8 pounds",
    ),
]

# Written after the rules, whose phrases were not extended to suit it.
SECOND = [
    (
        "soft 404",
        "Oops! That page can’t be found. – Bee Blog",
        f"{MENU}It looks like nothing was found at this location.",
    ),
    ("soft 404", "Error", "Error 404\nWe looked everywhere, but this page is gone.\nBack to the shop"),
    ("soft 404", "Lost?", f"{MENU}You seem to have followed a broken link. There is nothing here."),
    ("soft 404", "City Library", f"{MENU}The page you requested is no longer available. Try the search box."),
    ("soft 404", "エラー", "申し訳ございません。該当するページがございません。\nトップページからお探しください。"),
    ("soft 404", "404 File Not Found", "アクセスしようとしたページは表示できませんでした。"),
    ("soft 404", "みどり市", f"{MENU_JA}ご指定のページは、削除されたか、名前が変更された可能性があります。"),
    ("parked", "Premium name", "The domain name teapots.example is available for purchase.\nPrice: $2,400\nBuy now"),
    ("parked", "teapots.example", "Related links\nTea\nKettles\nThe owner of this domain is accepting offers."),
    ("parked", "Expired", "This domain has expired. If you own it, contact your registrar to renew."),
    ("parked", "ドメインのご案内", "このドメインの有効期限が切れています。更新の手続きをお願いします。"),
    ("parked", "kyusu.example", "このドメインを購入する\n関連する検索\n急須\n緑茶"),
    ("under construction", "Rosa's Bakery", "Our new website is coming soon!\nFollow us for news."),
    ("under construction", "Rosa's Bakery", "Something great is on its way. Stay tuned!"),
    ("under construction", "Under Construction", "Pardon our dust. We will be back in the spring."),
    ("under construction", "さくら歯科", "当サイトは只今リニューアル中です。\nご不便をおかけします。"),
    ("under construction", "準備中", "公開まで今しばらくお待ちください。"),
    (
        "default page",
        "Apache2 Debian Default Page: It works",
        f"This is the default welcome page used to test.\n{PROSE}",
    ),
    ("default page", "Success!", "Your new hosting account is ready. Replace index.html with your own site."),
    (
        "default page",
        "Test Page for the HTTP Server on Fedora",
        "This page is used to test the proper operation of it.",
    ),
    ("default page", "レンタルサーバー", "サーバーの設定が完了しました。このページは初期ページです。"),
    ("bot challenge", "Attention Required! | Shield", "Please complete the security check to access shop.example"),
    ("bot challenge", "Blocked", "Press and hold to confirm you are a human (and not a bot)."),
    ("bot challenge", "しばらくお待ちください...", "続行するには JavaScript と Cookie を有効にしてください。"),
    ("bot challenge", "認証", "自動アクセスを防ぐため、画像の文字を入力してください。"),
    ("", "Installing nginx", f"Open the address. You should see\nWelcome to nginx!\n{PROSE}"),
    ("", "How to sell a domain", f"Put up a page that says this domain is for sale.\n{PROSE}"),
    ("", "Road works", "Route 9 is under construction until May. Use the bridge at Millford."),
    ("", "Room 404", "Room 404 is on the fourth floor, and seats thirty."),
    ("", "売地", "この土地は販売中です。駅から徒歩五分、南向き。"),
    ("", "喫茶みどり", f"{MENU_JA}営業は十時から十八時まで。\n通販\n準備中\n月曜は定休日です。"),
    ("", "迷子の猫", "三毛猫が見つかりません。見かけた方はご連絡ください。"),
]
