import functools
import os
import socket
from collections.abc import Iterable
from typing import cast

import zmq
from zmq.utils.monitor import recv_monitor_message

from ._deadline import Deadline
from ._errors import NoDaemonError, RefusedError
from ._keys import Curve
from ._steps import Poll, Steps

MONITORED = (
    zmq.EVENT_CONNECTED
    | zmq.EVENT_HANDSHAKE_SUCCEEDED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_DISCONNECTED
    | zmq.EVENT_MONITOR_STOPPED
)

READABLE = int(zmq.POLLIN)  # An enumeration's own & is slow, and each send asks.

# libzmq blocks if it has news for a monitor that is closed, so these stay open for sockets that linger.
lingering_monitors: list[zmq.Socket[bytes]] = []


@functools.cache
def context_of(process_id: int) -> zmq.Context[zmq.Socket[bytes]]:
    """A context does not survive a fork."""
    return zmq.Context()


class Link:
    """A connecting socket that, unlike a bare one, knows whether anything is at the other end."""

    def __init__(self, kind: int, endpoint: str) -> None:
        self.endpoint = endpoint
        self.process_id = os.getpid()
        self.socket = context_of(self.process_id).socket(kind)
        self.monitor = self.socket.get_monitor_socket(MONITORED)
        self.connected = False
        self.broke = False
        self._descriptor: int | None = None  # Of the latest connection.
        self._key_refused = False
        self._stopped = False

    def connect(self, curve: Curve | None, timeout: float, prefixes: Iterable[bytes] = ()) -> Steps[None]:
        """Ends once the handshake is done. On failure the link is closed."""
        try:
            self._configure(curve, prefixes)
            try:
                self.socket.connect(self.endpoint)
            except zmq.ZMQError:
                raise ValueError(
                    f"{self.endpoint!r} is not an endpoint such as tcp://HOST:PORT or ipc://PATH"
                ) from None
            yield from self._await_handshake(curve is not None, Deadline(timeout))
        except BaseException:
            self.close()
            raise
        self.broke = False

    def _configure(self, curve: Curve | None, prefixes: Iterable[bytes]) -> None:
        self.socket.linger = 0
        self.socket.ipv6 = self.endpoint.startswith("tcp://[")
        # A host that vanishes is noticed within a minute. Heartbeats would take a busy peer for a dead one.
        self.socket.tcp_keepalive = 1
        self.socket.tcp_keepalive_idle = 20
        self.socket.tcp_keepalive_intvl = 10
        self.socket.tcp_keepalive_cnt = 3
        if curve:
            self.socket.curve_serverkey = curve.daemon_public_key.encode()
            self.socket.curve_secretkey = curve.secret_key.encode()
            self.socket.curve_publickey = zmq.curve_public(curve.secret_key.encode())
        for prefix in prefixes:
            self.socket.subscribe(prefix)

    def _await_handshake(self, has_keys: bool, deadline: Deadline) -> Steps[None]:
        while not self.connected:
            if self._key_refused:
                raise RefusedError(f"takensd at {self.endpoint} does not list our CURVE key")
            if not deadline.left and self._descriptor is None:
                raise NoDaemonError(f"no takensd is listening at {self.endpoint}; is it running?")
            if not deadline.left:
                doubt = "is that the daemon's CURVE key?" if has_keys else "does it need CURVE keys?"
                raise RefusedError(
                    f"the handshake with {self.endpoint} failed: is it the right port, and {doubt}"
                )
            yield Poll([(self.monitor, zmq.POLLIN)], deadline.left)
            self.update()

    def update(self) -> None:
        """Takes in the socket's news, without waiting."""
        while cast(int, self.monitor.get(zmq.EVENTS)) & READABLE:
            news = recv_monitor_message(self.monitor)
            if news["event"] == zmq.EVENT_CONNECTED:
                self._descriptor = news["value"]
            self._key_refused |= news["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH
            self._stopped |= news["event"] == zmq.EVENT_MONITOR_STOPPED
            self.broke |= news["event"] == zmq.EVENT_DISCONNECTED
            self.connected = news["event"] == zmq.EVENT_HANDSHAKE_SUCCEEDED

    def drain(self, deadline: Deadline) -> Steps[bool]:
        """Lets the queued messages out and closes. Returns whether the peer has read them all.

        ZeroMQ has no acknowledgements, but the connection beneath it has: a peer closes in answer to our
        end of input only after reading all before it, and one that closes with input unread resets.
        """
        try:
            self.update()
            if self.broke or self._descriptor is None:
                return False
            # Our copy keeps the connection open after ZeroMQ has written the last byte and closed its own.
            with socket.socket(fileno=socket.dup(self._descriptor)) as connection:
                self.socket.close(linger=-1)
                while not self._stopped and deadline.left:
                    yield Poll([(self.monitor, zmq.POLLIN)], deadline.left)
                    self.update()
                return self._stopped and not self.broke and (yield from await_end(connection, deadline))
        except OSError:
            return False
        finally:
            self.close()

    def close(self) -> None:
        """Drops whatever has not left."""
        if self.process_id != os.getpid():
            return
        if not self.socket.closed:
            self.socket.disable_monitor()
            self.socket.close(linger=0)
            self._stopped = True
        if self._stopped:
            self.monitor.close(linger=0)
        else:
            lingering_monitors.append(self.monitor)


def await_end(connection: socket.socket, deadline: Deadline) -> Steps[bool]:
    """Ends our input, and returns whether the peer then ends its own."""
    connection.setblocking(False)
    if has_ended(connection):
        return False
    connection.shutdown(socket.SHUT_WR)
    while not has_ended(connection):
        if not deadline.left:
            return False
        yield Poll([(connection.fileno(), zmq.POLLIN)], deadline.left)
    return True


def has_ended(connection: socket.socket) -> bool:
    try:
        return not connection.recv(4096)
    except BlockingIOError:
        return False
