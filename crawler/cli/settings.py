"""Which settings module the `shiwake` command uses. Scrapy is imported only where there may be a project."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from crawler.cli.terminal import Terminal

if TYPE_CHECKING:
    from scrapy.settings import Settings


def project_settings() -> "Settings | None":
    """Those of the Scrapy project around the working folder, if that has the add-on."""
    is_named, here = "SCRAPY_SETTINGS_MODULE" in os.environ, Path().resolve()
    if not is_named and not any((folder / "scrapy.cfg").exists() for folder in (here, *here.parents)):
        return None
    from scrapy.utils.project import get_project_settings

    try:
        settings = get_project_settings()
    except Exception as error:
        Terminal().say(f"shiwake: cannot load the Scrapy project's settings: {type(error).__name__}: {error}")
        sys.exit(1)
    addons = (each if isinstance(each, str) else each.__module__ for each in settings.getdict("ADDONS"))
    if not is_named and not any(name.startswith("crawler.addon") for name in addons):
        return None
    settings.setmodule("crawler.settings", "command")
    return settings


def own_settings(typed: dict[str, object]) -> "Settings":
    """For a command outside any project, with what was typed after `-s`."""
    from scrapy.settings import Settings

    os.environ["SCRAPY_SETTINGS_MODULE"] = "crawler.settings"
    settings = Settings()
    settings.setmodule("crawler.settings", "command")
    settings.setdict(dict(typed), "cmdline")
    return settings
