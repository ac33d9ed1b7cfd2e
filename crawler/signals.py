"""The signals that shiwake sends. Connect to them as to Scrapy's own."""

batch_written = object()
"""A batch is in the store. Argument: `result`, a BatchResult."""

visit_ended = object()
"""It is known what came of a URL from the frontier; that is not yet stored. Argument: `visit`."""

crawl_stopping = object()
"""Nothing more will be sent."""
