"""Reads the SHIWAKE_ options out of Scrapy's settings and the environment."""

import os
from typing import TYPE_CHECKING, Any

from pipelines.options import given_options

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings


def options_given_in(settings: "BaseSettings") -> dict[str, Any]:
    """The checked values, by field name. `-s` overrides the environment, and that overrides the settings module."""
    from scrapy.settings import SETTINGS_PRIORITIES

    everything = {str(name): settings[name] for name in settings}
    cmdline = SETTINGS_PRIORITIES["cmdline"]
    typed = {name: value for name, value in everything.items() if settings.getpriority(name) == cmdline}
    return given_options(everything, os.environ, typed)
