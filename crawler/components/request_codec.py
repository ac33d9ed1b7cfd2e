"""A request as bytes, and back. No pickle, and nothing is imported on a store's word: it may be someone else's."""

import dataclasses
import sys
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import PosixPath
from typing import Any
from uuid import UUID

import msgspec
from scrapy import Item, Request, Spider
from scrapy.utils.python import global_object_name
from scrapy.utils.request import request_from_dict

_OF_ONE_RUN = ("id", "parent_id")
_PLAIN = (str, bytes, int, float, bool, type(None))
_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_FROM_TEXT = {kind.__name__: kind for kind in (date, datetime, time, timedelta, Decimal, UUID)}


def encode_request(request: Request, spider: Spider) -> bytes:
    """Raises ValueError for a callback that is not a method of the spider, or a value that is not plain data."""
    fields = request.to_dict(spider=spider)
    try:
        return msgspec.msgpack.encode(
            _tagged({name: value for name, value in fields.items() if value and name not in _OF_ONE_RUN})
        )
    except (OverflowError, RecursionError, UnicodeError) as error:
        raise ValueError(f"its data cannot be stored ({type(error).__name__})") from None


def decode_request(data: bytes, spider: Spider) -> Request:
    """Raises ValueError where the spider no longer has the callback, or a class that the request names."""
    fields = _restored(msgspec.msgpack.decode(data))
    if "_class" in fields and not issubclass(_loaded_class(fields["_class"]), Request):
        raise ValueError(f"{fields['_class']} is not a request")
    return request_from_dict(fields, spider=spider)


def _tagged(value: Any) -> Any:
    """Anything but a plain value becomes a pair of its type's name and its contents."""
    kind = type(value)
    if kind in _PLAIN:
        return value
    if kind is dict:
        return ["dict", [[_tagged(key), _tagged(each)] for key, each in value.items()]]
    if kind in _COLLECTIONS.values():
        return [kind.__name__, [_tagged(each) for each in value]]
    if kind in _FROM_TEXT.values():
        return [kind.__name__, msgspec.to_builtins(value)]
    if kind is PosixPath:
        return [kind.__name__, str(value)]
    if isinstance(value, Item) or dataclasses.is_dataclass(kind):
        _loaded_class(name := global_object_name(kind))
        if isinstance(value, Item):
            return [name, _tagged(dict(value))]
        return [name, _tagged({field.name: getattr(value, field.name) for field in dataclasses.fields(kind)})]
    raise ValueError(f"it carries a {kind.__name__}")


def _restored(tagged: Any) -> Any:
    if not isinstance(tagged, list):
        return tagged
    name, contents = tagged
    if name == "dict":
        return {_restored(key): _restored(each) for key, each in contents}
    if name in _COLLECTIONS:
        return _COLLECTIONS[name](map(_restored, contents))
    if name in _FROM_TEXT:
        return msgspec.convert(contents, _FROM_TEXT[name])
    if name == PosixPath.__name__:
        return PosixPath(contents)
    kind, fields = _loaded_class(name), _restored(contents)
    if issubclass(kind, Item):
        return kind(fields)
    if not dataclasses.is_dataclass(kind):
        raise ValueError(f"{name} is not an item")
    item: object = object.__new__(kind)
    for field, value in fields.items():
        object.__setattr__(item, field, value)
    return item


def _loaded_class(name: str) -> type:
    module, _, attribute = name.rpartition(".")
    if not isinstance(kind := getattr(sys.modules.get(module), attribute, None), type):
        raise ValueError(f"{name} is not a class at the top of a loaded module")
    return kind
