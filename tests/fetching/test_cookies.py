from scrapy import Request
from scrapy.http import Response

from crawler.components.cookies import HostCookies


def test_a_full_jar_takes_updates_and_drops_the_oldest():
    cookies, url = HostCookies(), "http://a.test/"
    for batch in ([f"c{n}=old" for n in range(180)], ["c0=new", "c5=; Max-Age=0", "d=1", "e=2"]):
        cookies.process_response(Request(url), Response(url, headers={"Set-Cookie": batch}))
    cookies.process_request(request := Request(url))
    sent = dict(each.split("=") for each in request.headers["Cookie"].decode().split("; "))
    assert (len(sent), sent["c0"], sent["e"]) == (180, "new", "2") and not sent.keys() & {"c1", "c5"}
