"""A user's own source of hit counts, named by the dotted path of its factory."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from numbers import Integral
from pkgutil import resolve_name

from classifiers.errors import ShiwakeError
from pipelines.db.contract import Store
from pipelines.hit_counts.source import HitCounts
from pipelines.options import Options


@contextmanager
def open_custom(path: str, store: Store, options: Options) -> Iterator[HitCounts]:
    with ExitStack() as stack:
        with _blamed_on(path):
            made = resolve_name(path)(store, options)
            source = stack.enter_context(made) if isinstance(made, AbstractContextManager) else made
        if not isinstance(source, HitCounts):
            raise ShiwakeError(f"{path} must give an object with size() and count(words)")
        yield _Checked(source, path)


class _Checked:
    def __init__(self, source: HitCounts, path: str) -> None:
        self._source, self._path = source, path

    def size(self) -> int:
        with _blamed_on(self._path):
            return self._whole(self._source.size())

    def count(self, words: Sequence[str]) -> int:
        with _blamed_on(self._path):
            return self._whole(self._source.count(words))

    def _whole(self, answer: object) -> int:
        if isinstance(answer, bool) or not isinstance(answer, Integral) or int(answer) < 0:
            raise ShiwakeError(f"no hit count from {self._path}: it gave {answer!r:.40}, which is not a count")
        return int(answer)


@contextmanager
def _blamed_on(path: str) -> Iterator[None]:
    try:
        yield
    except ShiwakeError:
        raise
    except Exception as error:
        reason = " ".join(f"{type(error).__name__}: {error}".split())
        raise ShiwakeError(f"no hit count from {path}: {reason:.300}") from error
