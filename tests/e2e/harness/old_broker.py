import contextlib
import socket
import socketserver
import threading

CONNECT, PUBLISH = 1, 3
UNACCEPTABLE_VERSION = b"\x20\x02\x00\x01"


def packets(stream):
    """Each MQTT packet's type, its bytes, and those after its fixed header."""
    while header := stream.read(2):
        while header[-1] & 0x80:
            header += stream.read(1)
        body = stream.read(sum((byte & 0x7F) << 7 * i for i, byte in enumerate(header[1:])))
        yield header[0] >> 4, header + body, body


class OldBroker(socketserver.ThreadingTCPServer):
    """Makes a broker look like one with only MQTT 3.1.1, which refuses by hanging up or in silence."""

    daemon_threads = True

    def __init__(self, broker, refused=b"\0never\0", hangs_up=True):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.refused, self.hangs_up = broker.port, refused, hangs_up
        self.url = f"mqtt://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        def answer():
            with contextlib.suppress(OSError):
                while data := upstream.recv(1 << 16):
                    request.sendall(data)

        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as upstream:
            for end in (request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=answer, daemon=True).start()
            for kind, packet, body in packets(request.makefile("rb")):
                if kind == CONNECT and body.startswith(b"\0\4MQTT\5"):
                    request.sendall(UNACCEPTABLE_VERSION)
                    break
                if kind != PUBLISH or self.refused not in body:
                    upstream.sendall(packet)
                elif self.hangs_up:
                    break
            upstream.shutdown(socket.SHUT_RDWR)
