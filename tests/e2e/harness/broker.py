import getpass
import json
import os
import queue
import shutil
import signal
import socket
import subprocess

from paho.mqtt import client as mqtt

from .programs import TIMEOUT, wait_until

MOSQUITTO = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin")


def free_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        return reserved.getsockname()[1]


def wait_for_sources(daemon, connected=True):
    def settled():
        return all(s.connected == connected for s in daemon.daemon_status().sources if "mqtt" in s.endpoint)

    wait_until(settled, "the broker's connection")
    return daemon


class Broker:
    """Mosquitto on loopback. Anyone may use `port`, and `guarded_port` has the settings in `guard`."""

    def __init__(self, folder, guard="allow_anonymous false"):
        self.port, self.guarded_port = free_port(), free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self.log_path = folder / f"mosquitto-{self.port}.log"
        self.config = folder / f"mosquitto-{self.port}.conf"
        self.config.write_text(
            f"per_listener_settings true\nuser {getpass.getuser()}\nmax_queued_messages 0\n"
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\n"
            f"listener {self.guarded_port} 127.0.0.1\n{guard}\n"
        )
        self.peers = []
        self.start()

    def start(self):
        with open(self.log_path, "wb") as log:
            self.process = subprocess.Popen([MOSQUITTO, "-c", self.config], stderr=log)

        def running():
            assert self.process.poll() is None, self.log_path.read_text()
            return " running" in self.log_path.read_text()

        wait_until(running, "the broker")

    def stop(self, gently=False):
        self.process.send_signal(signal.SIGTERM if gently else signal.SIGKILL)
        self.process.wait(TIMEOUT)
        while self.peers:
            self.peers.pop().close()

    def freeze(self, frozen=True):
        """It stops answering but closes nothing, like a machine that has lost its power."""
        self.process.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def peer(self, *filters):
        self.peers.append(Peer(self.port, filters))
        return self.peers[-1]


class Peer:
    """Another client of the broker. It is made once it has its subscriptions."""

    def __init__(self, port, filters):
        self.inbox = queue.Queue()
        granted = queue.Queue()
        self.client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, reconnect_on_failure=False)
        self.client.on_message = lambda _client, _data, message: self.inbox.put(message)
        self.client.on_subscribe = lambda *_: granted.put(True)
        self.client.connect("127.0.0.1", port)
        self.client.loop_start()
        for topic_filter in filters:
            self.client.subscribe(topic_filter, qos=1)
            granted.get(timeout=TIMEOUT)

    def publish(self, topic, payload, retain=False, qos=1):
        """Returns once the broker has it. What is not text is sent as JSON."""
        text = payload if isinstance(payload, str | bytes) else json.dumps(payload)
        self.client.publish(topic, text, qos=qos, retain=retain).wait_for_publish(TIMEOUT)

    def receive(self, wanted=lambda _: True):
        """The next message whose JSON is wanted, and that JSON."""
        while not wanted(body := json.loads((message := self.inbox.get(timeout=TIMEOUT)).payload)):
            pass
        return message, body

    def close(self):
        self.client.disconnect()
        self.client.loop_stop()
