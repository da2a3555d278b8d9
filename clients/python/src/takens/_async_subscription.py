from __future__ import annotations

from ._base_subscription import BaseSubscription
from ._receiver import M
from ._steps import run_async


class AsyncSubscription(BaseSubscription[M]):
    """Subscription for asyncio, for one task at a time. A cancelled wait loses no message."""

    async def receive(self, timeout: float | None = None) -> M:
        return self._unless_closed(await run_async(self._receiver.receive(timeout)))

    def __aiter__(self) -> AsyncSubscription[M]:
        return self

    async def __anext__(self) -> M:
        if (message := await run_async(self._receiver.receive(None))) is None:
            raise StopAsyncIteration
        return message

    async def __aenter__(self) -> AsyncSubscription[M]:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()
