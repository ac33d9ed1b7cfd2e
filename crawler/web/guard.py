"""Access control and security headers."""

import hmac
import ipaddress
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from flask import abort, g, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.wrappers import Response

from crawler.web.context import next_url

MOST_BODY_BYTES = 2 * 2**20
_SIGN_IN, _CHALLENGE = "/signin", {"WWW-Authenticate": "Bearer"}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src {images}; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


@dataclass(frozen=True)
class Access:
    """The token and the host names that a request must have."""

    token: str = ""
    names: tuple[str, ...] = ()
    """Host names to answer to besides loopback's, in lower case."""

    def check(self) -> ResponseReturnValue | None:
        try:
            host = urlsplit(f"//{request.host}").hostname or ""
        except ValueError:
            host = ""
        # DNS rebinding needs a name, so behind a token any plain address will do.
        if not (is_loopback(host) or host in self.names or (self.token and _address(host))):
            abort(403, "This server does not answer to that host name.")
        if request.method not in ("GET", "HEAD", "OPTIONS") and is_cross_site():
            abort(403, "Another site may not write here.")
        return self._check_token() if self.token else None

    def _check_token(self) -> ResponseReturnValue | None:
        # Cookies are shared by all the ports of a host.
        cookie = f"shiwake_{request.environ['SERVER_PORT']}"
        is_form, is_screen = request.path == _SIGN_IN, not request.path.startswith("/api/")
        if is_form:
            given, target = request.form.get("token", "").strip().rpartition("token=")[2], next_url() or "/"
        else:
            others = urlencode([each for each in request.args.items(multi=True) if each[0] != "token"])
            given, target = (
                request.args.get("token", ""),
                "/" + quote(request.path.lstrip("/")) + "?" * bool(others) + others,
            )
        if is_screen and self._is_token(given):
            response = redirect(target, 303 if is_form else 302)
            response.set_cookie(cookie, self.token, httponly=True, samesite="Lax")
            return response
        scheme, _, bearer = request.headers.get("Authorization", "").strip().partition(" ")
        if (scheme.lower() == "bearer" and self._is_token(bearer.strip())) or self._is_token(
            request.cookies.get(cookie, "")
        ):
            return redirect(target, 303) if is_form else None
        if request.endpoint == "static":
            return None
        if not is_screen or request.is_json:
            return jsonify(error="send the server's token as a bearer token"), 401, _CHALLENGE
        # After signing in, a browser can only ask for an address again, not post to it.
        target = target if is_form or request.method == "GET" else "/"
        return render_template("sign_in.html", target=target, is_wrong=bool(given)), 401, _CHALLENGE

    def _is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.encode(errors="replace"), self.token.encode())


def is_cross_site() -> bool:
    """Programs send neither header; browsers send at least one with every write."""
    if request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none"):
        return True
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2].lower() != request.host.lower()


def protect(response: Response) -> Response:
    images = "'self' http: https:" if g.get("remote_images") else "'self'"
    response.headers["Content-Security-Policy"] = _POLICY.format(images=images)
    # With no-referrer, browsers would send our own forms with `Origin: null`.
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["X-DNS-Prefetch-Control"] = "off"
    response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
    response.headers.setdefault("Cache-Control", "no-store")
    return response
