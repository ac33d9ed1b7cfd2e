"""shiwake from a script or a notebook.

    from crawler.api import Corpus

    corpus = Corpus("shiwake.db")
    corpus.train()
    print(corpus.classify("Fresh noodles and dumplings"))

Nothing here prints. Progress goes to the `shiwake` logger at INFO.
"""

from classifiers.errors import ShiwakeError
from crawler.api.corpus import Corpus
from crawler.api.crawling import crawl
from crawler.api.model_file import ModelFile
from crawler.frontier.link_policy import LinkPolicy
from crawler.results import Classification, CrawlResult, ExportResult, ImportResult, PageRecord, TrainResult
from pipelines.labels.verdict import Verdict
from pipelines.text.content import Link

__all__ = [
    "Classification",
    "Corpus",
    "CrawlResult",
    "ExportResult",
    "ImportResult",
    "Link",
    "LinkPolicy",
    "ModelFile",
    "PageRecord",
    "ShiwakeError",
    "TrainResult",
    "Verdict",
    "crawl",
]
