"""How each run went: written into its row as it ends, and read back for people and monitors."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from msgspec.structs import replace

from classifiers.errors import ShiwakeError
from crawler.errors import RunFailed
from crawler.freshness.history import begin_run
from crawler.state.lease_owners import current_owner
from crawler.state.tally import FINISHED, INTERRUPTED, Tally
from pipelines.clock import now
from pipelines.db.contract import Store, StoreError, Update
from pipelines.db.notes import state_of
from pipelines.db.tables import Run, RunResult
from pipelines.exporting.change_log import log_changes

COUNTS = ("fetched", "unchanged", "failed", "deferred", "held")


class RunRecord:
    """Records the end of whatever run begins inside its block, however that ends."""

    def __init__(self, store: Store) -> None:
        self._store, self._began = store, now()
        self._run: Run | None = None
        self.tally = Tally()

    def begin(self, command: str, lease_token: str) -> None:
        self._run = self._store.one(Run, f"{begin_run(self._store, command, lease_token):08}")

    def save(self, error: BaseException | None = None) -> None:
        if self._run:
            tally, (result, reason) = self.tally, _result_of(self.tally, error)
            ended = replace(
                self._run, result=result, reason=reason, duration=round(now() - self._began, 1), fetched=tally.pages,
                unchanged=tally.unchanged, failed=tally.failed, deferred=tally.queued, held=len(tally.held),
            )  # fmt: skip
            self._store.write([ended])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        # The error that ended the run says more than the failure to record it.
        with suppress(*([StoreError] if error else [])):
            self.save(error)
            if self._run and not isinstance(error, StoreError):
                self._store.write([Update(Run, {"key": self._run.key}, {"state": state_of(self._store)})])
                if not isinstance(error, KeyboardInterrupt):
                    log_changes(self._store, self.tally.pages)


def _result_of(tally: Tally, error: BaseException | None) -> tuple[RunResult, str]:
    if isinstance(error, KeyboardInterrupt) or (not error and tally.ending == INTERRUPTED):
        return "interrupted", ""
    if error and not isinstance(error, RunFailed):
        return "error", str(error) if isinstance(error, ShiwakeError) else f"{type(error).__name__}: {error}"
    if tally.failures:
        return "failed", "; ".join(tally.failures)
    return "ok", "" if tally.ending in ("", FINISHED) else f"stopped by {tally.ending}"


@dataclass(frozen=True)
class RunReport:
    """The figures are None for a run that has not recorded its end."""

    run: int
    at: str
    command: str
    result: RunResult
    reason: str = ""
    duration: float | None = None
    fetched: int | None = None
    unchanged: int | None = None
    failed: int | None = None
    deferred: int | None = None
    held: int | None = None

    @property
    def counts(self) -> str:
        return "" if self.duration is None else ", ".join(f"{getattr(self, name):,} {name}" for name in COUNTS)


def run_reports(store: Store, after: int = 0) -> list[RunReport]:
    # In this order, since a run records its end before it gives up the lease.
    before = current_owner(store)
    runs = store.after(Run, f"{max(after, 0):08}", 10**8)
    tokens = {owner.token for owner in (before, current_owner(store)) if owner}
    return [_report(run, is_alive=run.lease in tokens) for run in runs]


def _report(run: Run, *, is_alive: bool) -> RunReport:
    if run.result in ("running", "unknown"):
        result = "killed" if run.result == "running" and not is_alive else run.result
        return RunReport(run.number, run.started, run.command, result)
    counts = (getattr(run, name) for name in COUNTS)
    return RunReport(run.number, run.started, run.command, run.result, run.reason, run.duration, *counts)
