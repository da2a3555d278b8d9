import os
import threading
from collections.abc import Callable
from contextlib import suppress

import zmq

from ._connection_copy import ConnectionCopy
from ._deadline import Deadline
from ._errors import ConnectionLostError, Error
from ._keys import Curve
from ._link import DONTWAIT, Link
from ._steps import Poll, Steps
from .v1.takens_pb2 import SampleBatch

# A confirmation takes a new connection. These make that rare, and bound the memory.
MOST_UNCONFIRMED_MESSAGES = 65_536
MOST_UNCONFIRMED_BYTES = 32 << 20
RESTART_SECONDS = 60  # Enough for an upgrade.
TEND_SECONDS = 0.25  # Little beside a restart, and long enough for a daemon that is there to answer.
# Over any frame of a handshake, and under a farewell, which libzmq must leave for us to read.
LARGEST_FRAME_BYTES = 4096
RESENDS_FIELD = SampleBatch(sender_resends=True).SerializeToString()


class Outbox:
    """Gets messages to the daemon once each, in order, across its clean stops.

    It keeps them until the daemon confirms them, which it does when a connection ends, and sends the rest
    again on the next connection. Its state moves in `_advance`, which never waits, so any wait may be
    cancelled. Once it is closed or has told of a loss, it is of no further use.
    """

    def __init__(self, endpoint: str, curve: Curve | None, timeout: float) -> None:
        self._endpoint = endpoint
        self._curve = curve
        self._timeout = timeout
        self.process_id = os.getpid()
        # Held throughout each call, against the thread that tends between calls.
        self._lock = threading.RLock()
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._tend_between_calls, name="takens", daemon=True)
        self._link: Link | None = None
        self._connection: ConnectionCopy | None = None
        self._ending = False  # It is we who are ending the connection.
        self._unconfirmed: list[bytes] = []
        self._unconfirmed_bytes = 0
        self._pushed = 0  # How many of those the link has.
        self._peer_counts = False  # It has said a farewell, so it is a takensd of 0.2 or later.
        self._lost = False
        self.loss_told = False  # To a caller, whereas the thread keeps it for the next.
        # Counts of messages.
        self.sent = 0
        self.taken_before_stop = 0

    def send(self, payload: bytes) -> Steps[None]:
        with self._lock:
            unconfirmed = self._unconfirmed
            if (
                len(unconfirmed) >= MOST_UNCONFIRMED_MESSAGES
                or self._unconfirmed_bytes >= MOST_UNCONFIRMED_BYTES
            ):
                yield from self.settle(Deadline(None))
            if self._ending or not (self._link and self._connection):
                yield from self._reopen()
            unconfirmed.append(payload)
            self._unconfirmed_bytes += len(payload)
            self.sent += 1
            self._push()
            # Asking for the link's news costs as much as a send, and a broken link takes nothing.
            if self._pushed < len(unconfirmed):
                self.tend()

    def tend(self) -> None:
        """Sees that what a stopping daemon left is on its way again."""
        with self._lock:
            self._advance()
            if self._unconfirmed and not (self._link or self._connection):
                self._dial()

    def settle(self, deadline: Deadline) -> Steps[None]:
        """Ends once the daemon has confirmed every message."""
        with self._lock:
            self._advance()
            while self._unconfirmed:
                if not self._connection:
                    yield from self._await_daemon(min(deadline.left, max(self._timeout, RESTART_SECONDS)))
                if self._link and self._connection and not self._ending:
                    self._ending = True
                    self._link.socket.close(linger=-1)
                if not (yield from self._await(lambda: not self._connection, deadline)):
                    raise self._loss()

    def close(self) -> None:
        """Drops whatever has not left."""
        with self._lock:
            self._closed.set()
            self._hang_up()

    def _tend_between_calls(self) -> None:
        """A sensor may have nothing more to say for hours."""
        while not self._closed.wait(TEND_SECONDS):
            with self._lock, suppress(Error, OSError, zmq.ZMQError):  # The next call meets it too.
                if not self._closed.is_set():
                    self.tend()

    def _hang_up(self) -> None:
        if self._link:
            self._link.close()
        if self._connection:
            self._connection.close()
        self._link = self._connection = None
        self._ending = False
        self._pushed = 0

    def _advance(self) -> None:
        if link := self._link:
            link.update()
            if not self._connection and link.connected and not link.broke:
                self._connection = link.copy_connection()
            if not (link.broke or link.stopped):
                if self._pushed < len(self._unconfirmed):
                    self._push()
                return
            link.close()
            self._link = None
            if self._connection and self._ending and not link.broke:
                self._connection.end_output()
        if self._lost:
            raise self._loss()
        if (connection := self._connection) and connection.read_to_the_end():
            count = connection.taken_messages
            self._peer_counts |= count is not None
            # Any other peer closes in answer only after reading all, and resets if it leaves some unread.
            self._confirm(self._pushed if connection.answered and not self._peer_counts else count)

    def _confirm(self, count: int | None) -> None:
        if (count is None and self._pushed) or (count or 0) > self._pushed:
            raise self._loss()
        self._unconfirmed_bytes -= sum(map(len, self._unconfirmed[: count or 0]))
        del self._unconfirmed[: count or 0]
        if not self._ending:
            self.taken_before_stop = self.sent - len(self._unconfirmed)
        self._hang_up()

    def _push(self) -> None:
        if not (self._link and self._connection) or self._ending:
            return
        try:
            while self._pushed < len(self._unconfirmed):
                payload = self._unconfirmed[self._pushed]
                self._link.socket.send(payload if self._pushed else payload + RESENDS_FIELD, DONTWAIT)
                self._pushed += 1
        except zmq.Again:  # The connection has just broken.
            pass

    def _dial(self) -> Link:
        link = Link(zmq.PUSH, self._endpoint)
        link.socket.immediate = True  # What is queued for one connection must not go to the next.
        link.socket.sndhwm = 0
        link.socket.maxmsgsize = LARGEST_FRAME_BYTES
        link.dial(self._curve)
        self._link = link
        return link

    def _reopen(self) -> Steps[None]:
        """Only the first message needs a daemon. Later ones may wait here for it to come back."""
        yield from self._await(
            lambda: not self._connection or bool(self._link and not self._ending), Deadline(None)
        )
        if not self.sent:
            yield from self._await_daemon(self._timeout)
            self._thread.start()
        elif not self._link:
            yield from self._await_answer(self._dial(), TEND_SECONDS)
        elif self._link.key_refused:
            yield from self._await_daemon(0)

    def _await_daemon(self, seconds: float) -> Steps[None]:
        link = self._link or self._dial()
        try:
            yield from self._await_answer(link, seconds)
            link.require_handshake()
        except BaseException:
            if not self._pushed:
                self._hang_up()
            raise

    def _await_answer(self, link: Link, seconds: float) -> Steps[bool]:
        return self._await(
            lambda: link.greeted or link.key_refused or link is not self._link, Deadline(seconds)
        )

    def _await(self, done: Callable[[], bool], deadline: Deadline) -> Steps[bool]:
        self._advance()
        while not done():
            if not deadline.left:
                return False
            yield Poll(self._sources(), deadline.left)
            self._advance()
        return True

    def _sources(self) -> list[tuple[zmq.Socket[bytes] | int, int]]:
        if not self._link:
            return [(self._connection.fileno(), zmq.POLLIN)] if self._connection else []
        return [(self._link.monitor, zmq.POLLIN)]

    def _loss(self) -> ConnectionLostError:
        self.close()
        self._lost = True
        self.loss_told = threading.current_thread() is not self._thread
        return ConnectionLostError(
            f"the connection to takensd at {self._endpoint} broke or stalled; "
            "some samples may not have arrived"
        )
