"""Processing of fetched pages: text analysis, storage, labelling, search, import and export."""
