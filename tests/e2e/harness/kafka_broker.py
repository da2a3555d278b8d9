import signal
import subprocess

from confluent_kafka.admin import AdminClient

from .broker import free_port
from .programs import ROOT, TIMEOUT, wait_until

USERS = {"alice": "alice's secret", "mallory": "mallory's secret"}


class KafkaBroker:
    """Apache Kafka on loopback. `address` is open to all, and `guarded_address` has TLS, SASL and ACLs.

    A client that comes in at `relayed_port` is told to go on through `relay_port`, where a test may listen.
    """

    def __init__(self, folder, *properties, joins=None):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        port, guarded_port, self.relayed_port, self.relay_port = (free_port() for _ in range(4))
        self.controller_port = joins.controller_port if joins else free_port()
        self.address, self.guarded_address = f"127.0.0.1:{port}", f"127.0.0.1:{guarded_port}"
        self.certificate, key = folder / "broker.crt", folder / "broker.key"
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            ["openssl", *request.split(), "-keyout", key, "-out", self.certificate],
            check=True,
            capture_output=True,
        )
        (folder / "broker.pem").write_text(key.read_text() + self.certificate.read_text())
        logins = " ".join(f'user_{user}="{password}"' for user, password in USERS.items())
        listeners = f"PLAINTEXT://{self.address},SASL_SSL://{self.guarded_address},RELAYED://127.0.0.1:"
        controller = "" if joins else f",CONTROLLER://127.0.0.1:{self.controller_port}"
        self.command = [
            *(ROOT / "tests/kafka/broker", folder, str(port), str(self.controller_port)),
            *(["process.roles=broker", f"node.id={port}"] if joins else []),
            f"listeners={listeners}{self.relayed_port}{controller}",
            f"advertised.listeners={listeners}{self.relay_port}",
            "listener.security.protocol.map="
            "PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,RELAYED:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={folder}/broker.pem",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config="
            f"org.apache.kafka.common.security.plain.PlainLoginModule required {logins};",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
            "group.initial.rebalance.delay.ms=0",
            "log.cleaner.backoff.ms=500",
            *properties,
        ]
        self.start()
        self.admin = AdminClient(self.client_properties())

    def client_properties(self):
        return {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 500}

    def start(self):
        log_path = self.folder / "log"
        with open(log_path, "wb") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log)

        def running():
            assert self.process.poll() is None, log_path.read_text()
            return "Kafka Server started" in log_path.read_text()

        try:
            wait_until(running, "Kafka", timeout=3 * TIMEOUT)
        except BaseException:
            self.kill()
            raise

    def restart(self):
        self.process.terminate()
        self.process.wait(TIMEOUT)
        self.start()

    def freeze(self, frozen=True):
        self.process.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait(TIMEOUT)
