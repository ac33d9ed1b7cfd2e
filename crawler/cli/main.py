"""The `shiwake` command: the commands that `scrapy` runs in a project, from any folder."""

import os
import pkgutil
import sys
from importlib import import_module

from crawler.cli.command import ShiwakeCommand
from crawler.cli.settings import project_settings
from crawler.cli.terminal import Terminal
from pipelines.workers.memory import collect_garbage_seldom


def main() -> None:
    # Before the commands' imports, which make little garbage.
    collect_garbage_seldom()
    # The matrices are too small to gain from threads, which spin while they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    names = sorted(module.name for module in pkgutil.iter_modules(import_module("crawler.commands").__path__))
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("-h", "--help", "help"):
        print("usage: shiwake COMMAND [options]\n")
        for name in names:
            print(f"  {name:<9} {_command(name).summary}")
        print("\n`shiwake COMMAND --help` says more. New here? Try `shiwake demo`.")
    elif first == "--version":
        from importlib.metadata import version

        print("shiwake", version("shiwake"))
    elif first in names:
        sys.exit(_run(first, sys.argv[2:]))
    else:
        Terminal().say(f"shiwake: there is no command {first!r}; there is {', '.join(names)}")
        sys.exit(2)


def _command(name: str) -> ShiwakeCommand:
    command: ShiwakeCommand = import_module(f"crawler.commands.{name}").Command()
    return command


def _run(name: str, words: list[str]) -> int:
    """The steps of `scrapy.cmdline.execute`, whose import takes longer than many commands do."""
    command = _command(name)
    command.settings = project_settings()
    parser = command.parser_class()(
        prog="shiwake",
        usage=f"shiwake {name} {command.arguments}",
        description=command.summary,
        conflict_handler="resolve",
    )
    command.add_options(parser)
    opts, args = parser.parse_known_args(words)
    command.process_options(args, opts)
    command.run(args, opts)
    return command.exitcode
