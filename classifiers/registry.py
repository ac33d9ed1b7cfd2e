"""Finding a plugin by name, and checking its options."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from inspect import isabstract
from pkgutil import resolve_name
from typing import Any

import msgspec

from classifiers.errors import ShiwakeError
from classifiers.plugin import Classifier, Options

GROUP = "shiwake.classifiers"


def installed_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def find_classifier(name: str) -> type[Classifier[Any]]:
    """The plugin registered under `name`, or the class at a dotted path such as `my.module.MyClassifier`."""
    registered = entry_points(group=GROUP)
    if name not in registered.names and "." not in name and ":" not in name:
        raise ShiwakeError(
            f"There is no classifier named {name!r}. "
            f"Use one of those installed ({', '.join(installed_names())}) or the dotted path of a class."
        )
    try:
        found = registered[name].load() if name in registered.names else resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ShiwakeError(f"The classifier {name!r} cannot be loaded: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Classifier)) or isabstract(found):
        raise ShiwakeError(f"{name!r} is not a complete subclass of classifiers.plugin.Classifier.")
    return found


def read_options(plugin: type[Classifier[Any]], given: Mapping[str, object]) -> Options:
    """Values may be strings, as they are on a command line."""
    try:
        return msgspec.convert(dict(given), plugin.options_type, strict=False)
    except msgspec.ValidationError as error:
        known = ", ".join(plugin.options_type.__struct_fields__) or "none"
        raise ShiwakeError(f"Bad classifier option: {error}. The options are: {known}.") from error
