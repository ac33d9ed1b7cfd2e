"""The `shiwake` command: Scrapy's own command line, with this project's settings, from any folder."""

import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import version

import crawler.commands
from crawler.cli.terminal import Terminal


def main() -> None:
    names = sorted(module.name for module in pkgutil.iter_modules(crawler.commands.__path__))
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("-h", "--help", "help"):
        print("usage: shiwake COMMAND [options]\n")
        for name in names:
            print(f"  {name:<9} {import_module(f'crawler.commands.{name}').Command.summary}")
        print("\n`shiwake COMMAND --help` says more. New here? Try `shiwake demo`.")
    elif first == "--version":
        print("shiwake", version("shiwake"))
    elif first in names:
        from scrapy.cmdline import execute

        os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "crawler.settings")
        execute()
    else:
        Terminal().say(f"shiwake: there is no command {first!r}; there is {', '.join(names)}")
        sys.exit(2)
