"""Handing a sweep's runs to Dask: in batches of about half a second, and a few at a time."""

import pickle
import time
import uuid
from collections import deque
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from distributed import Client, Future, KilledWorker

from rulec.base.errors import RulecError
from rulec.tools.sweeps.cluster import check_versions
from rulec.tools.sweeps.journal import Journal
from rulec.tools.sweeps.study import Study
from rulec.tools.sweeps.worker import run_batch
from rulec.version import __version__

BATCHES_A_THREAD = 3  # so that a worker has its next batch at hand

_BATCH_SECONDS = 0.5
_MOST_RUNS_A_BATCH = 2000
_HEADCOUNT_SECONDS = 1.0


def dispatch(client: Client, study: Study, journal: Journal, report: Callable[[int], None]) -> None:
    """Do the runs that the journal lacks. `report` hears how many threads are at work."""
    dispatcher = _Dispatcher(client, study, journal)
    try:
        check_versions(client)
        dispatcher.drain(report)
    except (RulecError, MemoryError):
        raise
    except KilledWorker:
        raise RulecError(
            "workers keep dying at the same runs, perhaps for lack of memory; "
            "try fewer workers or a smaller world"
        ) from None
    except (Exception, CancelledError) as error:
        if isinstance(error, OSError | CancelledError) or client.status != "running":
            raise RulecError("the connection to the scheduler was lost") from error
        raise RulecError(f"a worker failed: {type(error).__name__}: {error}") from error
    finally:
        dispatcher.abandon()


class _Dispatcher:
    """The batches that are with the cluster, and the runs that have yet to go there."""

    def __init__(self, client: Client, study: Study, journal: Journal) -> None:
        self._client, self._study, self._journal = client, study, journal
        self._waiting = deque(journal.missing(study.runs))
        self._sent: dict[Future, range] = {}
        self._done: SimpleQueue[Future] = SimpleQueue()
        self._batch = 1.0  # the runs in the next batch

    def drain(self, report: Callable[[int], None]) -> None:
        # `replace` copies the launch without its cached properties, which need not travel.
        packed = pickle.dumps(replace(self._study, launch=replace(self._study.launch)))
        # As a task, not as scattered data, it is made again if the workers that hold it die.
        parcel = self._client.submit(bytes, packed, key=f"rulec-study-{uuid.uuid4().hex}")
        threads, counted = 0, -_HEADCOUNT_SECONDS
        while self._waiting or self._sent:
            if time.monotonic() >= counted + _HEADCOUNT_SECONDS:
                threads, counted = sum(self._client.nthreads().values()), time.monotonic()
            report(threads)
            places = BATCHES_A_THREAD * max(threads, 1)
            while self._waiting and len(self._sent) < places:
                self._send(parcel, places)
            with suppress(Empty):
                self._collect(self._done.get(timeout=_HEADCOUNT_SECONDS))

    def _send(self, parcel: Future, places: int) -> None:
        # Batches shrink towards the end, so that all workers finish together.
        share = (self._study.runs - self._journal.finished) // (2 * places)
        size = max(1, min(int(self._batch), share))
        stretch = self._waiting.popleft()
        runs = stretch[:size]
        if rest := stretch[size:]:
            self._waiting.appendleft(rest)
        key = f"rulec-runs-{uuid.uuid4().hex}"
        future = self._client.submit(run_batch, __version__, parcel, runs.start, len(runs), key=key)
        self._sent[future] = runs
        future.add_done_callback(self._done.put)

    def _collect(self, future: Future) -> None:
        count, lines, seconds_a_run, nans = future.result()
        runs = self._sent.pop(future)
        self._journal.add(runs.start, count, lines, nans.items())
        future.release()
        if rest := runs[count:]:
            self._waiting.appendleft(rest)
        fitting = _BATCH_SECONDS / max(seconds_a_run, 1e-6)
        self._batch = max(1, min(fitting, 4 * self._batch, _MOST_RUNS_A_BATCH))

    def abandon(self) -> None:
        for future in self._sent:
            future.release()
