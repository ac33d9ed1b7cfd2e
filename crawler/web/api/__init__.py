"""The JSON API, for other programs. Importing a module adds its endpoints."""

from crawler.web.api import classifying, description, pages, reviews, summaries
from crawler.web.api.endpoints import blueprint

__all__ = ["blueprint", "classifying", "description", "pages", "reviews", "summaries"]
