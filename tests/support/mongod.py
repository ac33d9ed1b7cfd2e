"""A MongoDB server of the tests' own."""

import os
import shutil
import signal
import socket
import subprocess

import pytest

from tests.support.shiwake import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Mongod:
    def __init__(self, folder, *more):
        self._program = shutil.which("mongod")
        if not self._program:
            pytest.skip("needs MongoDB: there is no mongod on PATH")
        self._folder, self._port, self._more = folder, free_port(), more
        self.url = f"mongodb://127.0.0.1:{self._port}"
        self.start()

    def start(self):
        options = ["--dbpath", self._folder, "--port", self._port, "--bind_ip", "127.0.0.1", "--nounixsocket"]
        self._process = subprocess.Popen(
            [self._program, *map(str, options), *self._more, "--wiredTigerCacheSizeGB", "0.25"],
            stdout=subprocess.DEVNULL,
        )
        wait_until(self._listens)

    def freeze(self):
        self._process.send_signal(signal.SIGSTOP)
        # On a busy machine some of its threads go on answering for a moment.
        os.waitpid(self._process.pid, os.WUNTRACED)

    def thaw(self):
        self._process.send_signal(signal.SIGCONT)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        assert self._process.poll() is None, "mongod did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0
