"""A lock that a busy loop can't keep to itself."""

import threading


class FairLock:
    """A waiter holds the turnstile, so the thread that releases the lock can't take it straight back."""

    def __init__(self) -> None:
        self._turnstile = threading.Lock()
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._turnstile:
            self._lock.acquire()

    def __exit__(self, *exception: object) -> None:
        self._lock.release()
