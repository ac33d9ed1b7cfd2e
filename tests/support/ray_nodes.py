"""A Ray cluster of two nodes on loopback. Run as a script, this file is the process that owns them."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil


class RayNodes:
    def __init__(self):
        # Ray's sockets need a short path.
        self._home = tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True)
        # The steps of docs/how-to/cluster.md that keep a head from calling outside or metadata addresses.
        Path(self._home.name, "ray_bootstrap_config.yaml").write_text("{}")
        quiet = {"HOME": self._home.name, "RAY_USAGE_STATS_ENABLED": "0"}
        quiet["RAY_USAGE_STATS_REPORT_URL"] = "http://127.0.0.1:9"
        self.env = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16), "RAY_TMPDIR": self._home.name}
        env = {**os.environ, **self.env, **quiet, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        self._owner = subprocess.Popen(
            [sys.executable, "-P", __file__], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.address, self._second_raylet = json.loads(self._owner.stdout.readline())

    def second_node(self):
        """Its processes."""
        return _family(self._second_raylet)

    def close(self):
        kill(_family(self._owner.pid))
        self._owner.communicate()
        self._home.cleanup()


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def _family(pid):
    return [process := psutil.Process(pid), *process.children(recursive=True)]


if __name__ == "__main__":
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "resources": {"TPU": 0}, "object_store_memory": 80 * 2**20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False, "no_monitor": True})
    (raylet,) = cluster.add_node(**node).all_processes["raylet"]
    print(json.dumps([cluster.address, raylet.process.pid]), flush=True)
    sys.stdin.read()
