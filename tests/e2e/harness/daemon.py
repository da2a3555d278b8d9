import http.client
import os
import re
import signal
import subprocess
import urllib.parse
from pathlib import Path

import zmq
from google.protobuf import json_format

from .programs import TAKENSD, TIMEOUT, wait_until
from .protocol import batch, pb

# PUB does not say when a subscription has arrived, so a subscriber feeds this stream until it hears of it.
SYNC_STREAM = "_sync"
FREE_SOCKETS = ["--ingest", "tcp://127.0.0.1:*", "--publish", "tcp://127.0.0.1:*"]
READY_LINE = re.compile(r"ready: .*, ingest (\S+), publish (\S+), http (\S+), ")


class Subscriber:
    """Reads forecasts and events, and skips those of SYNC_STREAM."""

    def __init__(self, socket):
        self.socket = socket

    def receive(self):
        """Returns the topic and the Forecast or Event."""
        while True:
            topic, payload = self.socket.recv_multipart()
            message = (pb.Forecast if topic.startswith(b"forecast/") else pb.Event).FromString(payload)
            if message.stream != SYNC_STREAM:
                return topic, message

    def _next(self, kind, wanted):
        while not (isinstance(message := self.receive()[1], kind) and wanted(message)):
            pass
        return message

    def forecast(self, wanted=lambda _: True):
        """The next forecast that is wanted. What comes before it is dropped."""
        return self._next(pb.Forecast, wanted)

    def event(self, wanted=lambda _: True):
        return self._next(pb.Event, wanted)


class Daemon:
    """A takensd on free ports, with its state in `folder`/state. Later flags override those."""

    def __init__(self, context, folder, log_path, arguments, env=None, program=TAKENSD, **popen_options):
        self.context = context
        self.state_dir = Path(folder) / "state"
        self.log_path = log_path
        self.sockets = []
        self.socket_options = {}  # For the sockets made from now on, such as CURVE keys.
        self.headers = {}  # For every HTTP request.
        self._push = None
        command = [program, *self.default_arguments(), *map(str, arguments)]
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(
                command, stderr=log, env=os.environ | (env or {}), **popen_options
            )

    def default_arguments(self):
        return [*FREE_SOCKETS, "--http", "127.0.0.1:0", "--state-dir", self.state_dir]

    def wait_until_ready(self):
        """Sets `ingest`, `publish` and `http`."""
        self.ingest, self.publish, self.http = self.wait_for_log(READY_LINE).groups()
        return self

    @property
    def log(self):
        return self.log_path.read_text()

    def wait_for_log(self, pattern):
        def found():
            running = self.process.poll() is None
            match = re.search(pattern, self.log)
            assert match or running, f"takensd exited with {self.process.returncode}:\n{self.log}"
            return match

        return wait_until(found, f"{pattern!r} in the log")

    def socket(self, kind, endpoint, **options):
        socket = self.context.socket(kind)
        self.sockets.append(socket)
        defaults = {"linger": 0, "sndtimeo": TIMEOUT * 1000, "rcvtimeo": TIMEOUT * 1000}
        for name, value in (defaults | self.socket_options | options).items():
            setattr(socket, name, value)
        socket.connect(endpoint)
        return socket

    def send_frames(self, *frames):
        self._push = self._push or self.socket(zmq.PUSH, self.ingest)
        self._push.send_multipart([f.encode() if isinstance(f, str) else f for f in frames])

    def send(self, stream, values=(), times_ns=(), **fields):
        self.send_frames(batch(stream, values, times_ns, **fields))

    def subscribe(self, *prefixes, **options):
        """Returns once the daemon has the subscriptions: by default, to everything."""
        socket = self.socket(zmq.SUB, self.publish, **({"rcvhwm": 0} | options))
        for prefix in [*(prefixes or [""]), f"forecast/{SYNC_STREAM}\0"]:
            socket.subscribe(prefix)
        wait_until(lambda: self.send(SYNC_STREAM, [0] * 16) or socket.poll(100), "the subscription")
        return Subscriber(socket)

    def request(self, path, method="GET", headers=None):
        """Returns the status and the body."""
        connection = http.client.HTTPConnection(self.http, timeout=TIMEOUT)
        try:
            connection.request(method, path, headers=self.headers | (headers or {}))
            response = connection.getresponse()
            return response.status, response.read()
        finally:
            connection.close()

    def _list(self):
        code, body = self.request("/api/v1/streams")
        assert code == 200, body
        return json_format.Parse(body, pb.StreamList())

    def streams(self):
        """Each StreamStatus by name, but for SYNC_STREAM's."""
        return {status.stream: status for status in self._list().streams if status.stream != SYNC_STREAM}

    def daemon_status(self):
        code, body = self.request("/api/v1/daemon")
        assert code == 200, body
        return json_format.Parse(body, pb.DaemonStatus())

    def counter(self, name):
        counters = self.daemon_status().counters
        assert name in counters
        return counters[name]

    def status(self, stream):
        """A StreamStatus, or None for an unknown stream."""
        code, body = self.request("/api/v1/streams/" + urllib.parse.quote(stream))
        assert code in (200, 404), body
        return json_format.Parse(body, pb.StreamStatus()) if code == 200 else None

    def wait_for(self, stream, wanted=lambda _: True):
        """Returns the stream's status once it is wanted."""
        return wait_until(lambda: (s := self.status(stream)) and wanted(s) and s, f"the stream {stream!r}")

    def wait_for_samples(self, stream, count):
        return self.wait_for(stream, lambda status: status.counters["samples"] >= count)

    def reload(self):
        """Returns whether the new settings were taken."""
        outcomes = re.compile("reloaded the settings|the reload failed")
        before = len(outcomes.findall(self.log))
        self.process.send_signal(signal.SIGHUP)
        return wait_until(lambda: outcomes.findall(self.log)[before:], "the reload") == [
            "reloaded the settings"
        ]

    def resident_bytes(self):
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    def stop(self, signal_number=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(signal_number)
        try:
            return self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
            for socket in self.sockets:
                socket.close()

    def kill(self):
        self.stop(signal.SIGKILL)
