"""Getting a Dask client: for workers on this machine, or for a scheduler that is running."""

import logging
import os
import pkgutil
import signal
import socket
import sys
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

import dask
from distributed import Client, LocalCluster
from distributed.comm.addressing import get_address_host_port

from rulec.base.errors import RulecError
from rulec.tools.sweeps.worker import other_version
from rulec.version import __version__

_LOOPBACK = "127.0.0.1"
_REACH_SECONDS = 4
_GREETING_SECONDS = 15
_LOGGERS = ("distributed", "distributed.client", "tornado", "tornado.application", "asyncio")
_ALSO_SET_BY_DASK = ("PYTHONHASHSEED", "__DASK_PARENT_PID")
_LOCAL_SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    # Otherwise a laptop that wakes from sleep finds all its workers given up for dead.
    "distributed.scheduler.worker-ttl": None,
}


@contextmanager
def local(workers: int) -> Iterator[Client]:
    """Worker processes that listen on the loopback interface only."""
    with ExitStack() as stack:
        stack.enter_context(_quiet())
        stack.enter_context(_main_module_hidden())
        stack.enter_context(_environment_restored())
        scratch = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="rulec-", ignore_cleanup_errors=True)
        )
        stack.enter_context(dask.config.set({**_LOCAL_SETTINGS, "temporary-directory": scratch}))
        try:
            with _deaf_to_interrupts():
                cluster = LocalCluster(
                    n_workers=workers,
                    threads_per_worker=1,
                    processes=True,
                    host=_LOOPBACK,
                    dashboard_address=None,
                    scheduler_kwargs={"dashboard_address": f"{_LOOPBACK}:0"},
                    memory_limit=0,  # rulec refuses a world that does not fit, and says why
                    silence_logs=logging.CRITICAL + 1,
                )
                stack.callback(_close, cluster)
            client = stack.enter_context(Client(cluster, set_as_default=False))
        except (OSError, RuntimeError) as error:
            raise RulecError(f"cannot start local workers: {error}") from error
        yield client


def _close(cluster: LocalCluster) -> None:
    """Workers hold nothing of value, so they are not left to finish a run that may be long."""
    with suppress(OSError, RuntimeError):
        for nanny in cluster.workers.values():
            nanny.close = partial(nanny.close, timeout=0.1)
        cluster.close()


@contextmanager
def remote(address: str) -> Iterator[Client]:
    with _quiet():
        _require_open_port(address)
        try:
            client = Client(address, timeout=_GREETING_SECONDS, set_as_default=False)
        except Exception as error:  # whatever listens there may say anything
            raise RulecError(f"no Dask scheduler answers at {address}: {error}") from None
        with client:
            yield client


def _require_open_port(address: str) -> None:
    """Dask keeps trying a closed port until its time is up, and this finds out at once."""
    try:
        host, port = get_address_host_port(address)
        if not host or not 0 < port < 65536:
            raise ValueError(address)
        socket.create_connection((host, port), _REACH_SECONDS).close()
    except OSError as error:
        raise RulecError(
            f"cannot reach the scheduler at {address}: {error.strerror or error}; "
            "is `dask scheduler` running there?"
        ) from None
    except (ValueError, TypeError, NotImplementedError):
        raise RulecError(
            f"`{address}` is not the address of a scheduler; one looks like tcp://HOST:8786"
        ) from None


def check_versions(client: Client) -> None:
    """Asks through the standard library, so that a machine without rulec can answer too."""
    question = pkgutil.resolve_name, "rulec:__version__"
    try:
        answers = {"the scheduler": client.run_on_scheduler(*question)}
    except ImportError as error:
        answers = {"the scheduler": error}
    for address, answer in client.run(*question, on_error="return").items():
        answers[f"the worker at {address}"] = answer
    for who, answer in answers.items():
        if isinstance(answer, ImportError):
            raise RulecError(f"{who} has no rulec; install rulec {__version__} on every machine")
        # Any other error is a worker that has just died, which is no reason to stop.
        if isinstance(answer, str) and answer != __version__:
            raise other_version(who, answer, __version__)


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs tracebacks for what a sweep either survives or reports in its own words."""
    with ExitStack() as stack:
        for logger in map(logging.getLogger, _LOGGERS):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")
        yield


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A new process would run the user's script again, sweep and all. Workers need none of it."""
    main: dict[str, Any] = vars(sys.modules["__main__"])
    hidden: dict[str, Any] = {name: main[name] for name in ("__file__", "__spec__") if name in main}
    main.update(dict.fromkeys(hidden))
    try:
        yield
    finally:
        main.update(hidden)


@contextmanager
def _environment_restored() -> Iterator[None]:
    """Dask passes variables to its workers by setting them in this process."""
    names = [*dask.config.get("distributed.nanny.pre-spawn-environ"), *_ALSO_SET_BY_DASK]
    before = {name: os.environ[name] for name in names if name in os.environ}
    try:
        yield
    finally:
        for name in set(names) - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _deaf_to_interrupts() -> Iterator[None]:
    """Threads and processes started in here never hear Ctrl-C; the sweep stops them itself."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    from multiprocessing import resource_tracker

    resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
