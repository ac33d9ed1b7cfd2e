"""shiwake from a script or a notebook.

    from crawler.api import Corpus

    corpus = Corpus("shiwake.db")
    corpus.train()
    print(corpus.classify("Fresh noodles and dumplings"))

Nothing here prints. Progress goes to the `shiwake` logger at INFO.
"""

from classifiers.errors import ShiwakeError
from crawler.api.corpus import Corpus
from crawler.results import Classification, ExportResult, ImportResult, PageRecord, TrainResult
from pipelines.labels.verdict import Verdict

__all__ = [
    "Classification",
    "Corpus",
    "ExportResult",
    "ImportResult",
    "PageRecord",
    "ShiwakeError",
    "TrainResult",
    "Verdict",
]
