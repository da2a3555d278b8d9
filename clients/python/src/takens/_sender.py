from __future__ import annotations

import os
import secrets
import sys
from array import array
from collections.abc import Iterable, Mapping

from ._deadline import Deadline
from ._keys import Curve
from ._outbox import Outbox
from ._readings import Readings
from ._steps import Steps
from .v1.takens_pb2 import SampleBatch, Samples

# Together these keep a message under 1 MiB, the lowest limit that a daemon can set.
MOST_SAMPLES_IN_PART = 50_000
MOST_BYTES_IN_MESSAGE = 1_000_000

Part = tuple[Samples, bytes]  # Its values and times are apart, and already encoded.


def check_stream_name(name: str) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a stream's name must be a str, not {type(name).__name__}")
    if not 0 < len(name.encode()) <= 255 or "\0" in name:
        raise ValueError("a stream's name must be 1 to 255 bytes long, with no zero byte")


def random_id() -> int:
    return secrets.randbits(62) + 1


class Sender:
    """The way to the ingest socket. It connects on first use, and again after an error."""

    def __init__(self, endpoint: str, curve: Curve | None, timeout: float) -> None:
        self._endpoint = endpoint
        self._curve = curve
        self._timeout = timeout
        self._outbox = Outbox(endpoint, curve, timeout)
        self._first_receipt = self._receipt = random_id()
        # Each stream's latest, until the daemon has shown it, and the streams whose latest input was a reset.
        self.receipts: dict[str, int] = {}
        self.forgotten: set[str] = set()
        self._latest_messages: dict[str, int] = {}  # The number of the message with each stream's receipt.

    def send(self, readings: Mapping[str, Readings]) -> Steps[None]:
        for stream in readings:
            check_stream_name(stream)
        yield from self._send_parts(
            part(stream, each, begin, begin + MOST_SAMPLES_IN_PART)
            for stream, each in readings.items()
            for begin in range(0, len(each.values), MOST_SAMPLES_IN_PART)
        )

    def backfill(self, stream: str, readings: Readings, backfill_id: int) -> Steps[None]:
        check_stream_name(stream)
        # Each part goes beneath the one before, so the newest goes first.
        yield from self._send_parts(
            part(stream, readings, max(0, end - MOST_SAMPLES_IN_PART), end, backfill_id)
            for end in range(len(readings.values), 0, -MOST_SAMPLES_IN_PART)
        )

    def forget(self, stream: str) -> Steps[None]:
        check_stream_name(stream)
        yield from self._send_parts([(Samples(stream=stream, reset=True), b"")])

    def issued(self, receipt: int) -> bool:
        return self._first_receipt < receipt <= self._receipt

    def check_connection(self, stream: str) -> None:
        """Drops the stream's receipt if the daemon that took it has stopped: the next will not show it."""
        outbox = self._own_outbox()
        outbox.tend()
        if self._latest_messages.get(stream, outbox.sent + 1) <= outbox.taken_before_stop:
            self.receipts.pop(stream, None)

    def close(self, timeout: float | None) -> Steps[None]:
        outbox = self._own_outbox()
        try:
            yield from outbox.settle(Deadline(timeout))
        except BaseException:
            self.receipts.clear()
            raise
        finally:
            outbox.close()
            self._renew_outbox()

    def _renew_outbox(self) -> None:
        self._outbox = Outbox(self._endpoint, self._curve, self._timeout)
        self._latest_messages.clear()

    def _own_outbox(self) -> Outbox:
        if self._outbox.loss_told or self._outbox.process_id != os.getpid():  # It may be our parent's.
            self._renew_outbox()
            self._first_receipt = self._receipt = random_id()
            self.receipts.clear()
        return self._outbox

    def _send_parts(self, parts: Iterable[Part]) -> Steps[None]:
        outbox = self._own_outbox()
        fields: list[bytes] = []
        heads: list[Samples] = []
        size = 0
        for head, arrays in parts:
            self._receipt += 1
            head.receipt = self._receipt
            field = wire_field(SampleBatch.STREAMS_FIELD_NUMBER, head.SerializeToString() + arrays)
            if size + len(field) > MOST_BYTES_IN_MESSAGE:
                yield from self._transmit(outbox, b"".join(fields), heads)
                fields, heads, size = [], [], 0
            fields.append(field)
            heads.append(head)
            size += len(field)
        if size:
            yield from self._transmit(outbox, b"".join(fields), heads)

    def _transmit(self, outbox: Outbox, payload: bytes, heads: list[Samples]) -> Steps[None]:
        yield from outbox.send(payload)
        for samples in heads:
            self.receipts[samples.stream] = samples.receipt
            self._latest_messages[samples.stream] = outbox.sent
            (self.forgotten.add if samples.reset else self.forgotten.discard)(samples.stream)


def part(stream: str, readings: Readings, begin: int, end: int, backfill_id: int = 0) -> Part:
    arrays = packed(Samples.VALUES_FIELD_NUMBER, readings.values[begin:end])
    if readings.times_ns:
        arrays += packed(Samples.TIMES_NS_FIELD_NUMBER, readings.times_ns[begin:end])
    head = Samples()
    head.stream, head.backfill_id = stream, backfill_id
    return head, arrays


def packed(number: int, items: array[float] | array[int]) -> bytes:
    """A repeated field is the array's own bytes, where protobuf would take an object for each item."""
    if sys.byteorder == "big":
        items.byteswap()
    return wire_field(number, items.tobytes())


def wire_field(number: int, body: bytes) -> bytes:
    """Protobuf's tag for a field that has a length, that length in base 128, and the body."""
    start, size = [number << 3 | 2], len(body)
    while size > 127:
        start.append(size & 127 | 128)
        size >>= 7
    start.append(size)
    return bytes(start) + body
