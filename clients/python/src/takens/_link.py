import functools
import os
from collections.abc import Iterable
from typing import cast

import zmq
from zmq.utils.monitor import recv_monitor_message

from ._connection_copy import ConnectionCopy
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

# Enumerations are slow, and each send uses these.
EVENTS, READABLE, DONTWAIT = zmq.EVENTS, int(zmq.POLLIN), int(zmq.DONTWAIT)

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
        self.monitor.rcvhwm = 0  # A full queue of news would block libzmq.
        self.connected = False
        self.greeted = False  # A handshake has been done.
        self.broke = False  # A connection has ended after its handshake. One that ends before loses nothing.
        self.key_refused = False
        self.stopped = False  # The socket is closed, and libzmq has let go of its connection.
        self._descriptor: int | None = None  # Of the latest connection.
        self._has_keys = False

    def dial(self, curve: Curve | None, prefixes: Iterable[bytes] = ()) -> None:
        """Starts to connect, and goes on trying. On failure the link is closed."""
        self._has_keys = curve is not None
        try:
            self._configure(curve, prefixes)
            try:
                self.socket.connect(self.endpoint)
            except zmq.ZMQError:
                raise ValueError(
                    f"{self.endpoint!r} is not an endpoint such as tcp://HOST:PORT or ipc://PATH"
                ) from None
        except BaseException:
            self.close()
            raise

    def connect(self, curve: Curve | None, timeout: float, prefixes: Iterable[bytes]) -> Steps[None]:
        """Ends once the handshake is done. On failure the link is closed."""
        self.dial(curve, prefixes)
        try:
            deadline = Deadline(timeout)
            while not (self.greeted or self.key_refused) and deadline.left:
                yield Poll([(self.monitor, zmq.POLLIN)], deadline.left)
                self.update()
            self.require_handshake()
        except BaseException:
            self.close()
            raise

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

    def require_handshake(self) -> None:
        if self.greeted:
            return
        if self.key_refused:
            raise RefusedError(f"takensd at {self.endpoint} does not list our CURVE key")
        if self._descriptor is None:
            raise NoDaemonError(f"no takensd is listening at {self.endpoint}; is it running?")
        doubt = "is that the daemon's CURVE key?" if self._has_keys else "does it need CURVE keys?"
        raise RefusedError(f"the handshake with {self.endpoint} failed: is it the right port, and {doubt}")

    def update(self) -> None:
        """Takes in the socket's news, without waiting."""
        while cast(int, self.monitor.get(EVENTS)) & READABLE:
            news = recv_monitor_message(self.monitor)
            if news["event"] == zmq.EVENT_CONNECTED:
                self._descriptor = int(news["value"])
            self.key_refused |= news["event"] == zmq.EVENT_HANDSHAKE_FAILED_AUTH
            self.stopped |= news["event"] == zmq.EVENT_MONITOR_STOPPED
            self.broke |= self.connected and news["event"] == zmq.EVENT_DISCONNECTED
            self.connected = news["event"] == zmq.EVENT_HANDSHAKE_SUCCEEDED
            self.greeted |= self.connected

    def copy_connection(self) -> ConnectionCopy | None:
        """Of the connection that is up, unless it breaks meanwhile."""
        assert self._descriptor is not None
        try:
            copy = ConnectionCopy(self._descriptor)
        except OSError:
            self.update()
            if self.broke:
                return None
            raise
        self.update()  # libzmq tells of the end before it closes. After that, the descriptor may be anyone's.
        if not self.broke:
            return copy
        copy.close()
        return None

    def close(self) -> None:
        """Drops whatever has not left."""
        if self.process_id != os.getpid():
            return
        if not self.socket.closed:
            self.socket.disable_monitor()
            self.socket.close(linger=0)
            self.stopped = True
        if self.stopped:
            self.monitor.close(linger=0)
        else:
            lingering_monitors.append(self.monitor)
