"""The API's description: OpenAPI for programs, and a screen for people."""

from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec
from flask import Response, render_template

from crawler.web.api.endpoints import ENDPOINTS, as_json, blueprint
from crawler.web.guard import MOST_BODY_BYTES

REFUSALS = {
    400: "A parameter, the body or a category is not valid",
    401: "The token is missing or wrong",
    403: "A foreign host name or origin",
    404: "There is no such page",
    409: "No usable model; a search must be started again; or the review in `current` is not that in `replaces`",
    413: f"The body is over {MOST_BODY_BYTES // 2**20} MiB",
    415: "The body was not sent as application/json",
    503: "The store does not answer",
}
Schema = dict[str, Any]


class Refusal(msgspec.Struct):
    error: str


@blueprint.get("")
def screen() -> str:
    described = [(each, _fields(_schemas()[0][each.question])) for each in ENDPOINTS]
    return render_template("api.html", endpoints=described, refusals=REFUSALS)


@blueprint.get("/openapi.json")
def openapi() -> Response:
    references, components = _schemas()
    refusals = {str(code): _body(references[Refusal], description=why) for code, why in REFUSALS.items()}
    paths: dict[str, Schema] = {}
    for each in ENDPOINTS:
        operation: Schema = {
            "operationId": f"{each.method.lower()}_{each.path.rpartition('/')[2]}",
            "summary": each.summary,
            "responses": {"200": _body(references[each.answer], description="The answer"), **refusals},
        }
        if each.method == "POST":
            operation["requestBody"] = _body(references[each.question], required=True)
        else:
            operation["parameters"] = [field | {"in": "query"} for field in _fields(references[each.question])]
        paths.setdefault(each.path, {})[each.method.lower()] = operation
    return as_json({
        "openapi": "3.1.0",
        "info": {"title": "shiwake", "version": version("shiwake")},
        "paths": paths,
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}, {}],
    })  # fmt: skip


@cache
def _schemas() -> tuple[dict[Any, Schema], Schema]:
    """A reference for each type of question and answer, and the schemas that they refer to."""
    kinds = [Refusal, *(kind for each in ENDPOINTS for kind in (each.question, each.answer))]
    references, components = msgspec.json.schema_components(kinds, ref_template="#/components/schemas/{name}")
    return dict(zip(kinds, references, strict=True)), components


def _fields(reference: Schema) -> list[Schema]:
    whole = _schemas()[1][reference["$ref"].rpartition("/")[2]]
    return [
        {
            "name": name,
            "required": name in whole["required"],
            "description": each.get("description", ""),
            "schema": each,
        }
        for name, each in whole["properties"].items()
    ]


def _body(schema: Schema, **more: object) -> Schema:
    return {"content": {"application/json": {"schema": schema}}, **more}
