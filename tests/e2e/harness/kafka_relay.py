import contextlib
import select
import socket
import struct
import threading

PRODUCE = 0  # The request's key in Kafka's protocol.


def receive(connection, size):
    data = connection.recv(size, socket.MSG_WAITALL)
    if len(data) < size:
        raise ConnectionError
    return data


def topic_of(request):
    """Where its topic's name lies in a Produce request before version 9, or None for any other request."""
    if struct.unpack_from(">h", request)[0] != PRODUCE:
        return None
    at = 8
    for fields_after in (0, 10):  # The client's id, and the transaction's.
        at += 2 + max(struct.unpack_from(">h", request, at)[0], 0) + fields_after
    return slice(at + 2, at + 2 + struct.unpack_from(">h", request, at)[0])


class KafkaRelay:
    """Stands before a broker, and does to the next writes to a topic what `faults` lists.

    "lose": the request, and any that follow it at once, never arrive, and the connection drops.
    "mute": they arrive, but the connection drops before their answers.
    "refuse": the broker answers with an error that calls for a retry.
    """

    def __init__(self, broker):
        self.broker = broker
        self.address = f"127.0.0.1:{broker.relay_port}"
        self.topic, self.faults = None, []
        self.listener = socket.create_server(("127.0.0.1", broker.relay_port))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.relay, args=(self.listener.accept()[0],), daemon=True).start()

    def relay(self, client):
        target = ("127.0.0.1", self.broker.relayed_port)
        with contextlib.suppress(OSError), client, socket.create_connection(target) as broker:
            while True:
                if client not in select.select([client, broker], [], [])[0]:
                    if not (answer := broker.recv(1 << 20)):
                        return
                    client.sendall(answer)
                elif not self.pass_request(client, broker):
                    return

    def pass_request(self, client, broker):
        """Returns whether the connection goes on."""
        size = receive(client, 4)
        request = bytearray(receive(client, int.from_bytes(size, "big")))
        topic = topic_of(request)
        fault = topic and self.faults and request[topic].decode() == self.topic and self.faults.pop(0)
        if fault == "refuse":
            request[topic.start] ^= 1  # No such topic, as when its leader has just moved.
        if fault != "lose":
            broker.sendall(size + request)
        if fault not in ("lose", "mute"):
            return True
        select.select([client], [], [], 0.5)  # A client that keeps several requests in flight sends its next.
        return False

    def close(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
