"""The settings of the `shiwake` command. The add-on's defaults are in crawler/defaults.py."""

BOT_NAME = "shiwake"
SPIDER_MODULES = ["crawler.spiders"]
COMMANDS_MODULE = "crawler.commands"
ADDONS = {"crawler.addon.Addon": 500}

ASYNCIO_EVENT_LOOP = "uvloop.Loop"
LOG_LEVEL = "WARNING"
