"""Ranked images as one HTML file. It runs no script; the reader's browser fetches the images."""

import base64
import hashlib
from collections.abc import Sequence

from pipelines.images.ranking import RankedImage


def render_gallery(keyword: str, images: Sequence[RankedImage]) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    templates = Environment(
        loader=PackageLoader("pipelines.images"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.tests["web"] = lambda url: url.startswith(("http://", "https://"))
    style = templates.get_template("style.css").render()
    style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    page = templates.get_template("gallery.html")
    return page.render(keyword=keyword, images=images, style=style, style_hash=style_hash)
