import math

import zmq

from .programs import TIMEOUT


def sine(count, period=25, start=0):
    return [math.sin(2 * math.pi * i / period) for i in range(start, start + count)]


def lorenz(count, dt=0.005, stride=10):
    """The x of the Lorenz system, by Euler's method."""
    x, y, z = -8.0, 8.0, 27.0
    values = []
    for _ in range(count):
        for _ in range(stride):
            x, y, z = x + dt * 10 * (y - x), y + dt * (x * (28 - z) - y), z + dt * (x * y - 8 / 3 * z)
        values.append(x)
    return values


class Sensor:
    """A publisher for the daemon to subscribe to. It is an XPUB, so it can wait for the subscriptions."""

    def __init__(self, context, endpoint="tcp://127.0.0.1:*", **socket_options):
        self.socket = context.socket(zmq.XPUB)
        defaults = {"linger": 0, "sndhwm": 0, "rcvhwm": 0, "rcvtimeo": TIMEOUT * 1000, "xpub_verbose": 1}
        for name, value in (defaults | socket_options).items():
            setattr(self.socket, name, value)
        self.socket.bind(endpoint)
        self.endpoint = self.socket.last_endpoint.decode()

    def wait_for_subscriptions(self, count=1):
        """Returns the prefixes of the next `count`."""
        prefixes = []
        while len(prefixes) < count:
            message = self.socket.recv()
            if message[0] == 1:
                prefixes.append(message[1:])
        return prefixes

    def send(self, *frames):
        self.socket.send_multipart([f.encode() if isinstance(f, str) else f for f in frames])

    def close(self):
        self.socket.close()
