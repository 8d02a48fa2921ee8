"""Tell those who wait for a job that this process has finished an attempt at it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class JobWatchers:
    """Only a short cut: a watcher must also poll, since another process may run the job."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._watched: dict[Callable[[], object], str] = {}

    @contextmanager
    def watching(self, job_id: str, wake: Callable[[], object]) -> Iterator[None]:
        """`wake` is called on the worker's thread, and must return at once."""
        with self._lock:
            self._watched[wake] = job_id
        try:
            yield
        finally:
            with self._lock:
                del self._watched[wake]

    def notify(self, job_id: str) -> None:
        with self._lock:
            for wake, watched in self._watched.items():
                if watched == job_id:
                    wake()
