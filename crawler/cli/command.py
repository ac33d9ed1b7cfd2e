"""What all commands share: checked settings, and errors as one line."""

import argparse
import io
import os
import signal
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from classifiers.errors import ShiwakeError
from crawler.cli.scrapy_command import ScrapyCompatibleCommand
from crawler.cli.terminal import Terminal, log, log_to
from crawler.errors import RunFailed
from crawler.reporting import report_to, say

if TYPE_CHECKING:
    from scrapy.settings import Settings

    from pipelines.db.contract import Store
    from pipelines.options import Options


class ShiwakeCommand(ScrapyCompatibleCommand, ABC):
    """Scrapy imports every command on every call, so commands import what they need only when they run."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.allow_abbrev = False
        # Scrapy's --profile would overwrite the file that a user of directory profiles is likely to name with it.
        parser.add_argument("--profile", dest="directory_profile", help=argparse.SUPPRESS)
        parser.set_defaults(profile=None)
        self.add_arguments(parser)

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        pass

    @abstractmethod
    def execute(self, opts: argparse.Namespace) -> None: ...

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        report_to(Terminal())
        try:
            self._open_log()
            if args:
                raise ShiwakeError(f"cannot make sense of {args[0]!r}; see --help")
            if opts.directory_profile:
                raise ShiwakeError(f"name a profile with -a profile={opts.directory_profile}")
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="replace")  # A terminal may have no Japanese.
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            self.execute(opts)
            sys.stdout.flush()
        except ShiwakeError as error:
            say(f"shiwake: {error}")
            self.exitcode = 3 if isinstance(error, RunFailed) else 1
        except KeyboardInterrupt:
            self.exitcode = 128 + signal.SIGINT
        except BrokenPipeError:
            # The reader, such as `head`, has had enough.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            self.exitcode = 128 + signal.SIGPIPE
        except Exception:
            self.exitcode = 1
            log(traceback.format_exc().rstrip())
            raise
        finally:
            self.finish(opts)
            log(f"Exit code {self.exitcode}.")

    def finish(self, opts: argparse.Namespace) -> None:
        """Called however the command has ended, with `exitcode` set."""

    def _open_log(self) -> None:
        if name := self.log_file():
            from crawler.components.settings_checks import check_log_file

            check_log_file(self.scrapy_settings())
            log_to(Path(name))

    def given(self) -> dict[str, Any]:
        """The SHIWAKE_ settings that were given: `-s` overrides the environment, and that the settings module."""
        from crawler.given_settings import options_given_in
        from pipelines.options import given_options

        return given_options(os.environ, self._typed) if self.settings is None else options_given_in(self.settings)

    @contextmanager
    def store(self, *, create: bool = False, **overrides: Any) -> Iterator[tuple["Store", "Options"]]:
        from pipelines.options import Options
        from pipelines.remembered import options_for
        from pipelines.stores.opening import open_store

        given = self.given() | {name: value for name, value in overrides.items() if value is not None}
        with open_store(Options(**given).store, create=create) as store:
            yield store, options_for(store, given)

    def settings_for(self, store: "Store") -> "Settings":
        """Scrapy's settings, with those that the store has kept."""
        from crawler.state.kept_settings import restore_settings

        restore_settings(self.scrapy_settings(), store)
        return self.scrapy_settings()


class RunCommand(ShiwakeCommand):
    """One that may be left to a scheduler, and so can tell a monitor how it ended."""

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--prometheus", metavar="FILE", help="write metrics there at the end, also after an error")

    def finish(self, opts: argparse.Namespace) -> None:
        if opts.prometheus:
            from crawler.reports.metrics import write_metrics
            from pipelines.options import Options

            try:
                location = Options(**self.given()).store
            except ShiwakeError:  # It has been reported as the command's own error.
                location = None
            try:
                write_metrics(opts.prometheus, location, self.exitcode)
            except ShiwakeError as error:
                say(f"shiwake: {error}")
                self.exitcode = self.exitcode or 1
