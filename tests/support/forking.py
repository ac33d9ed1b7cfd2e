"""Runs an installed command in a process that has done the imports, which take most of a small run's time."""

import atexit
import multiprocessing
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


def run_forked(command, folder, env, seconds):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [os.devnull, Path(scratch, "out"), Path(scratch, "errors")]
        process = _FORKS.Process(target=_main, args=(command, folder, env, streams))
        process.start()
        try:
            process.join(seconds)
            status = process.exitcode
        finally:
            process.kill()
            process.join()
            process.close()
        return subprocess.CompletedProcess(command, status, *(each.read_text() for each in streams[1:]))


def _main(command, folder, env, streams):
    for number, name in enumerate(streams):
        os.dup2(opened := os.open(name, os.O_RDWR | os.O_CREAT | os.O_APPEND), number)
        os.close(opened)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = env["PYTHONPATH"].split(os.pathsep)
    sys.argv, sys.orig_argv = command, [sys.executable, *command]
    try:
        runpy.run_path(command[0], run_name="__main__")
    finally:
        # multiprocessing would leave without them.
        atexit._run_exitfuncs()
