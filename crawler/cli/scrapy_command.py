"""The interface of Scrapy's commands, and its global options, with no import of Scrapy."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from crawler.cli.settings import own_settings

if TYPE_CHECKING:
    from scrapy.settings import Settings


class ScrapyCompatibleCommand:
    """Not a subclass of `ScrapyCommand`: any import from Scrapy loads Twisted, which takes a quarter of a second."""

    requires_project = requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {}
    summary: ClassVar[str]
    arguments: ClassVar[str] = "[options]"

    def __init__(self) -> None:
        self.exitcode = 0
        self.settings: Settings | None = None
        """The project's. Outside a project there are none until `scrapy_settings` is called."""
        self._typed: dict[str, object] = {}

    def syntax(self) -> str:
        return self.arguments

    def short_desc(self) -> str:
        return self.summary

    long_desc = short_desc

    def complete_argument(self, args: list[str]) -> Iterable[str]:
        return ()

    def complete_option(self, dest: str) -> Iterable[str]:
        return ("CRITICAL", "ERROR", "WARNING", "INFO", "DEBUG") if dest == "loglevel" else ()

    def parser_class(self) -> type[argparse.ArgumentParser]:
        return argparse.ArgumentParser

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        self._parser = parser
        self.add_global_options(parser)

    def add_global_options(self, parser: argparse.ArgumentParser) -> None:
        add = parser.add_argument_group("Global Options").add_argument
        add("-s", "--set", action="append", default=[], metavar="NAME=VALUE", help="a setting; may be repeated")
        add("--logfile", metavar="FILE", help="append all that is said and logged to FILE")
        add("-L", "--loglevel", metavar="LEVEL", help="the least level that Scrapy logs, such as INFO")
        add("--nolog", action="store_true", help="log nothing")
        add("--pidfile", metavar="FILE", help="write the process's id to FILE")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if not all("=" in each for each in opts.set):
            self._parser.error("Invalid -s value, use -s NAME=VALUE")
        self._typed = dict(each.split("=", 1) for each in opts.set)
        for name, value in (("LOG_FILE", opts.logfile), ("LOG_LEVEL", opts.loglevel)):
            if value:
                self._typed |= {name: value, "LOG_ENABLED": True}
        if opts.nolog:
            self._typed["LOG_ENABLED"] = False
        if self.settings is not None:
            self.settings.setdict(dict(self._typed), "cmdline")
        if opts.pidfile:
            Path(opts.pidfile).write_text(f"{os.getpid()}\n", encoding="utf-8")

    def scrapy_settings(self) -> "Settings":
        if self.settings is None:
            self.settings = own_settings(self._typed)
        return self.settings

    def plain_settings(self) -> "Settings | dict[str, Any]":
        """For work that does not use Scrapy: outside a project, only the SHIWAKE_ settings that were typed."""
        if self.settings is not None:
            return self.settings
        return {name: value for name, value in self._typed.items() if name.upper().startswith("SHIWAKE_")}

    def log_file(self) -> str | None:
        if not (self._typed if self.settings is None else self.settings).get("LOG_FILE"):
            return None
        settings = self.scrapy_settings()
        return str(settings["LOG_FILE"]) if settings.getbool("LOG_ENABLED") else None


# `scrapy NAME` looks in COMMANDS_MODULE for subclasses of its own class, and a virtual one will do. It has
# imported that class by then.
if scrapy_commands := sys.modules.get("scrapy.commands"):
    scrapy_commands.ScrapyCommand.register(ScrapyCompatibleCommand)
