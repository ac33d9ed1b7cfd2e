"""An endpoint is a function from one typed question to one typed answer. The types check it and describe it."""

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, TypeVar, get_type_hints
from urllib.parse import urlencode

import msgspec
from flask import Blueprint, Response, abort, request

T = TypeVar("T")
Handler = TypeVar("Handler", bound=Callable[..., Any])
blueprint = Blueprint("api", __name__, url_prefix="/api")


class Question(msgspec.Struct, forbid_unknown_fields=True, kw_only=True):
    """A misspelt filter would otherwise give too much, and say nothing."""


class Paged(Question, kw_only=True):
    limit: Annotated[int, msgspec.Meta(ge=1, le=1000, description="How many to give at most")] = 25
    offset: Annotated[int, msgspec.Meta(ge=0, le=10**9, description="How many to pass over; `next` sets it")] = 0


@dataclass(frozen=True)
class Endpoint:
    method: str
    path: str
    summary: str
    question: type[Question]
    answer: Any


ENDPOINTS: list[Endpoint] = []


def endpoint(method: str, path: str) -> Callable[[Handler], Handler]:
    def add(handler: Handler) -> Handler:
        question, answer = get_type_hints(handler).values()
        ENDPOINTS.append(Endpoint(method, f"/api{path}", " ".join((handler.__doc__ or "").split()), question, answer))

        @functools.wraps(handler)
        def view() -> Response:
            return as_json(handler(_asked(question)))

        blueprint.add_url_rule(path, view_func=view, methods=[method])
        return handler

    return add


def as_json(value: object, status: int = 200) -> Response:
    return Response(msgspec.json.encode(value), status, mimetype="application/json")


def page_of(items: Iterable[T], asked: Paged) -> tuple[list[T], str | None]:
    """The items that were asked for, and the address of the next ones if there are any."""
    found = list(islice(items, asked.offset, (end := asked.offset + asked.limit) + 1))
    return found[: asked.limit], next_address(offset=end) if len(found) > asked.limit else None


def next_address(**changes: object) -> str:
    kept = [(name, value) for name, value in request.args.items(multi=True) if name not in changes]
    return f"{request.path}?{urlencode([*kept, *changes.items()])}"


def _asked(kind: type[Question]) -> Question:
    try:
        if request.method == "POST":
            if not request.is_json:
                abort(415, "send JSON, with Content-Type: application/json")
            return msgspec.json.decode(request.get_data(), type=kind)
        repeatable = {field.encode_name for field in msgspec.structs.fields(kind) if field.default == ()}
        given = {
            name: values if name in repeatable or len(values) > 1 else values[0]
            for name, every in request.args.lists()
            if (values := list(filter(None, every)))
        }
        return msgspec.convert(given, kind, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        abort(400, str(error))
