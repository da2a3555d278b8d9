import signal
import subprocess

from confluent_kafka.admin import AdminClient

from .broker import free_port
from .programs import ROOT, TIMEOUT, wait_until

USERS = {"alice": "alice's secret", "mallory": "mallory's secret"}


class KafkaBroker:
    """Apache Kafka on loopback. `address` is open to all, and `guarded_address` has TLS, SASL and ACLs."""

    def __init__(self, folder):
        self.folder = folder
        port, controller_port, guarded_port = free_port(), free_port(), free_port()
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
        self.command = [
            *(ROOT / "tests/kafka/broker", folder, str(port), str(controller_port)),
            f"listeners=PLAINTEXT://{self.address},SASL_SSL://{self.guarded_address},"
            f"CONTROLLER://127.0.0.1:{controller_port}",
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT",
            "ssl.keystore.type=PEM",
            f"ssl.keystore.location={folder}/broker.pem",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config="
            f"org.apache.kafka.common.security.plain.PlainLoginModule required {logins};",
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS",
            "group.initial.rebalance.delay.ms=0",
            "log.cleaner.backoff.ms=500",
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
