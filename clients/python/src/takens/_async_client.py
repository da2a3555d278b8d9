from __future__ import annotations

import asyncio
from functools import cached_property

from ._async_subscription import AsyncSubscription
from ._readings import Times, TimesNs, Values
from ._session import Columns, Session
from ._steps import Steps, T, run_async
from .v1.takens_pb2 import BackfillReport, Event, Forecast, StreamList, StreamStatus


class AsyncClient(Session):
    """Client for asyncio, with the same methods. Tasks may share one, and their sends keep their order."""

    @cached_property
    def _turn(self) -> asyncio.Lock:
        return asyncio.Lock()

    async def _in_turn(self, steps: Steps[T]) -> T:
        async with self._turn:
            return await run_async(steps)

    async def send(
        self, stream: str, values: Values, times: Times | None = None, *, times_ns: TimesNs | None = None
    ) -> None:
        await self._in_turn(self._send(stream, values, times, times_ns))

    async def send_many(
        self, columns: Columns, times: Times | None = None, *, times_ns: TimesNs | None = None
    ) -> None:
        await self._in_turn(self._send_many(columns, times, times_ns))

    async def backfill(
        self,
        stream: str,
        values: Values,
        times: Times | None = None,
        *,
        times_ns: TimesNs | None = None,
        wait: bool = True,
    ) -> BackfillReport:
        return await self._in_turn(self._backfill(stream, values, times, times_ns, wait))

    async def forget(self, stream: str) -> None:
        await self._in_turn(self._sender.forget(stream))

    async def forecast(
        self,
        stream: str,
        values: Values,
        times: Times | None = None,
        *,
        times_ns: TimesNs | None = None,
        wait_for_training: float = 60,
    ) -> Forecast:
        await self.send(stream, values, times, times_ns=times_ns)
        return await self.latest(stream, wait_for_training=wait_for_training)

    async def latest(self, stream: str, *, wait_for_training: float = 0) -> Forecast:
        return await run_async(self._latest(stream, wait_for_training))

    async def status(self, stream: str) -> StreamStatus:
        return await run_async(self._status(stream))

    async def streams(self) -> StreamList:
        return await run_async(self._streams())

    async def forecasts(self, *streams: str, prefix: str | None = None) -> AsyncSubscription[Forecast]:
        return AsyncSubscription(await run_async(self._subscribe([Forecast], streams, prefix)))

    async def events(self, *streams: str, prefix: str | None = None) -> AsyncSubscription[Event]:
        return AsyncSubscription(await run_async(self._subscribe([Event], streams, prefix)))

    async def messages(self, *streams: str, prefix: str | None = None) -> AsyncSubscription[Forecast | Event]:
        return AsyncSubscription(await run_async(self._subscribe([Forecast, Event], streams, prefix)))

    async def close(self, timeout: float | None = None) -> None:
        await self._in_turn(self._close(timeout))

    async def __aenter__(self) -> AsyncClient:
        return self

    async def __aexit__(self, failure: type[BaseException] | None, *_: object) -> None:
        await self._in_turn(self._exit(failure is not None))
