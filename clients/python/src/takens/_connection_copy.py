import socket
import struct
from contextlib import suppress

# A farewell ends with a mark and a count.
FAREWELL_MARK = b"takens/1"
FAREWELL_END = struct.Struct(">8sQ")


class ConnectionCopy:
    """Our own copy of libzmq's descriptor for a connection, which keeps it open after libzmq has let go.

    ZeroMQ has no acknowledgements, but the connection beneath it has: see "Stopping" in docs/protocol.md.
    Read or end it only once libzmq has let go.
    """

    def __init__(self, descriptor: int) -> None:
        self._socket = socket.socket(fileno=socket.dup(descriptor))
        self._end = b""
        self._asked = False
        self.answered = False  # The peer has closed its half in answer to ours.

    def fileno(self) -> int:
        return self._socket.fileno()

    def end_output(self) -> None:
        self._asked = not self.read_to_the_end()
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def read_to_the_end(self) -> bool:
        """Reads what has come, without waiting. Returns whether that is all."""
        try:
            self._socket.setblocking(False)
            while received := self._socket.recv(4096):
                self._end = (self._end + received)[-FAREWELL_END.size :]
            self.answered = self._asked
        except BlockingIOError:
            return False
        except OSError:
            self._asked = False
        return True

    @property
    def taken_messages(self) -> int | None:
        mark, count = FAREWELL_END.unpack(self._end.rjust(FAREWELL_END.size))
        return count if mark == FAREWELL_MARK else None

    def close(self) -> None:
        self._socket.close()
