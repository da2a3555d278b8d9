from collections import Counter
from typing import Generic

from ._receiver import M, Receiver


class BaseSubscription(Generic[M]):
    def __init__(self, receiver: Receiver[M]) -> None:
        self._receiver = receiver

    @property
    def missed(self) -> Counter[str]:
        """By stream, the forecasts that were skipped or lost between those received."""
        return self._receiver.missed

    def close(self) -> None:
        self._receiver.close()

    @staticmethod
    def _unless_closed(message: M | None) -> M:
        if message is None:
            raise ValueError("the subscription is closed")
        return message
