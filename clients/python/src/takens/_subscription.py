from __future__ import annotations

from ._base_subscription import BaseSubscription
from ._receiver import M
from ._steps import run


class Subscription(BaseSubscription[M]):
    """Iterates until it is closed, following the daemon through restarts."""

    def receive(self, timeout: float | None = None) -> M:
        """After `timeout` seconds, raises TimeoutError, or NoDaemonError if the daemon has gone."""
        return self._unless_closed(run(self._receiver.receive(timeout)))

    def __iter__(self) -> Subscription[M]:
        return self

    def __next__(self) -> M:
        if (message := run(self._receiver.receive(None))) is None:
            raise StopIteration
        return message

    def __enter__(self) -> Subscription[M]:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
