"""The `shiwake` command: Scrapy's own command line, with this project's settings, from any folder."""

import os
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING

from crawler.cli.terminal import Terminal
from pipelines.workers.memory import collect_garbage_seldom

if TYPE_CHECKING:
    from scrapy.settings import Settings


def main() -> None:
    names = sorted(module.name for module in pkgutil.iter_modules(import_module("crawler.commands").__path__))
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("-h", "--help", "help"):
        print("usage: shiwake COMMAND [options]\n")
        for name in names:
            print(f"  {name:<9} {import_module(f'crawler.commands.{name}').Command.summary}")
        print("\n`shiwake COMMAND --help` says more. New here? Try `shiwake demo`.")
    elif first == "--version":
        print("shiwake", version("shiwake"))
    elif first in names:
        # Before the imports, which make little garbage.
        collect_garbage_seldom()
        from scrapy.cmdline import execute

        execute(settings=_settings())
    else:
        Terminal().say(f"shiwake: there is no command {first!r}; there is {', '.join(names)}")
        sys.exit(2)


def _settings() -> "Settings":
    """Those of the Scrapy project around the working folder, if that has the add-on, and else shiwake's own."""
    from scrapy.settings import Settings
    from scrapy.utils.conf import closest_scrapy_cfg
    from scrapy.utils.project import get_project_settings

    is_named = "SCRAPY_SETTINGS_MODULE" in os.environ
    settings = Settings()
    if is_named or closest_scrapy_cfg():
        try:
            settings = get_project_settings()
        except Exception as error:
            Terminal().say(f"shiwake: cannot load the Scrapy project's settings: {type(error).__name__}: {error}")
            sys.exit(1)
    addons = (each if isinstance(each, str) else each.__module__ for each in settings.getdict("ADDONS"))
    if not is_named and not any(name.startswith("crawler.addon") for name in addons):
        settings, os.environ["SCRAPY_SETTINGS_MODULE"] = Settings(), "crawler.settings"
    settings.setmodule("crawler.settings", "command")
    settings.set("COMMANDS_MODULE", "crawler.commands", "cmdline")
    return settings
