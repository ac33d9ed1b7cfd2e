from pipelines.corpus.selection import Selection
from pipelines.exporting.export import Export, Form
from pipelines.options import Options


def export_records(store, selection=None, **form):
    return Export(store, Options(workers=1), selection or Selection(), Form(**form)).records()
