import logging
import weakref
from collections import Counter
from collections.abc import Collection
from typing import Generic, TypeVar, cast

import zmq
from google.protobuf.message import DecodeError

from ._deadline import Deadline
from ._errors import Error, NoDaemonError
from ._keys import Curve
from ._link import Link
from ._sender import check_stream_name
from ._steps import Poll, Steps
from .v1.takens_pb2 import Event, Forecast

M = TypeVar("M", bound=Forecast | Event)

KINDS: dict[bytes, type[Forecast] | type[Event]] = {b"forecast": Forecast, b"event": Event}
SECONDS_BETWEEN_LOSS_WARNINGS = 10

log = logging.getLogger("takens")


def topics(kinds: Collection[type], streams: Collection[str], prefix: str | None) -> list[bytes]:
    for stream in streams:
        check_stream_name(stream)
    # The zero byte ends a name, so that temp1 does not bring temp10.
    starts = [stream + "\0" for stream in streams] + ([] if prefix is None else [prefix])
    return [
        word + b"/" + start.encode()
        for word, kind in KINDS.items()
        if kind in kinds
        for start in starts or [""]
    ]


class Receiver(Generic[M]):
    """A connection to the publish socket, which notices what it has missed."""

    def __init__(self, endpoint: str) -> None:
        self._link = Link(zmq.SUB, endpoint)
        self._link.socket.sndhwm = 0  # Subscriptions past this limit would be dropped.
        self._close = weakref.finalize(self, self._link.close)
        self._sequences: dict[str, int] = {}
        self._quiet = Deadline(0)
        self.missed: Counter[str] = Counter()

    def connect(self, curve: Curve | None, timeout: float, prefixes: list[bytes]) -> Steps[None]:
        return self._link.connect(curve, timeout, prefixes)

    @property
    def closed(self) -> bool:
        return not self._close.alive

    def close(self) -> None:
        self._close()

    def receive(self, timeout: float | None) -> Steps[M | None]:
        """None once closed."""
        link, deadline = self._link, Deadline(timeout)
        while not self.closed:
            try:
                return self._parse(link.socket.recv_multipart(zmq.DONTWAIT))
            except zmq.Again:
                self._follow_connection()
            if not deadline.left and not link.connected:
                raise NoDaemonError(f"takensd at {link.endpoint} has gone")
            if not deadline.left:
                raise TimeoutError(f"takensd published nothing for us in {timeout} s")
            yield Poll([(link.socket, zmq.POLLIN), (link.monitor, zmq.POLLIN)], deadline.left)
        return None

    def _follow_connection(self) -> None:
        link = self._link
        was_connected = link.connected
        link.broke = False
        link.update()
        if was_connected and link.broke:
            log.warning("takensd at %s has gone; reconnecting", link.endpoint)
        if link.connected and (link.broke or not was_connected):
            log.warning("takensd at %s is back", link.endpoint)

    def _parse(self, frames: list[bytes]) -> M:
        try:
            topic, payload = frames
            message = KINDS[topic.partition(b"/")[0]].FromString(payload)
        except (ValueError, KeyError, DecodeError):
            raise Error(
                f"{self._link.endpoint} publishes something other than forecasts and events"
            ) from None
        if isinstance(message, Forecast):
            self._count_missed(message)
        return cast(M, message)

    def _count_missed(self, forecast: Forecast) -> None:
        missed = forecast.sequence - self._sequences.get(forecast.stream, forecast.sequence) - 1
        self._sequences[forecast.stream] = forecast.sequence
        if missed <= 0:
            return
        self.missed[forecast.stream] += missed
        if not self._quiet.left:
            self._quiet = Deadline(SECONDS_BETWEEN_LOSS_WARNINGS)
            log.warning(
                "%d forecasts of %r were skipped or lost (%d so far, of all streams)",
                missed,
                forecast.stream,
                self.missed.total(),
            )
