"""Installed in a crawl as `sitecustomize`: names resolve from a table, and every connection ends on loopback."""

import json
import socket
from pathlib import Path

_TABLE, _LOG = Path("dns.json"), Path("connections.log")
_real_connect, _real_lookup = socket.socket.connect, socket.getaddrinfo
_answers = json.loads(_TABLE.read_text())


def _getaddrinfo(host, port, *arguments, **options):
    """Each of a name's answers is given once, and the last from then on."""
    if host in _answers:
        answers = _answers[host]
        addresses = answers.pop(0) if len(answers) > 1 else answers[0]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0)) for address in addresses]
    return _real_lookup(host, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)


def _connect(self, address):
    if self.family != socket.AF_UNIX:
        with _LOG.open("a") as log:
            print(address[0], file=log)
        address = ("127.0.0.1" if self.family == socket.AF_INET else "::1", address[1])
    return _real_connect(self, address)


socket.getaddrinfo, socket.socket.connect = _getaddrinfo, _connect
