"""The store: one narrow contract, kept by SQLite and by MongoDB."""
