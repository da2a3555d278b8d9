import importlib
import sys

import pytest
import zmq
from harness import BUILD, TIMEOUT, Broker, Daemon, Sensor, install_python_client, output_of
from harness.browser import browser, page  # noqa: F401


@pytest.fixture
def context():
    context = zmq.Context()
    yield context
    context.destroy(linger=0)


@pytest.fixture
def start_daemon(context, tmp_path):
    """Starts takensd with the flags given. Daemons share their state unless given another `folder`.

    One that the test has not stopped itself must still be running at the end, and must then exit with 0.
    """
    daemons = []

    def start(*arguments, folder=tmp_path, wait=True, kind=Daemon, **options):
        daemons.append(kind(context, folder, tmp_path / f"takensd-{len(daemons)}.log", arguments, **options))
        return daemons[-1].wait_until_ready() if wait else daemons[-1]

    yield start
    statuses = [daemon.stop() for daemon in daemons if daemon.process.returncode is None]
    for daemon in daemons:
        print(daemon.log)
    assert not any(statuses)


@pytest.fixture
def daemon(start_daemon):
    """A daemon with the cheapest model."""
    return start_daemon("--model", "ridge")


@pytest.fixture
def start_broker(tmp_path):
    brokers = []

    def start(*guard):
        brokers.append(Broker(tmp_path, *guard))
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()
        print(broker.log_path.read_text())


@pytest.fixture
def broker(start_broker):
    return start_broker()


@pytest.fixture(scope="session")
def kafka_broker(tmp_path_factory):
    from harness.kafka_broker import KafkaBroker

    broker = KafkaBroker(tmp_path_factory.mktemp("kafka"))
    yield broker
    broker.kill()


@pytest.fixture
def cluster(kafka_broker, start_daemon):
    from harness.kafka_cluster import Cluster

    cluster = Cluster(kafka_broker, start_daemon)
    yield cluster
    cluster.close()


@pytest.fixture
def sensor(context):
    return Sensor(context)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """The build, installed. It is then moved, so nothing can depend on where that was."""
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture(scope="session")
def python_site(tmp_path_factory):
    """A folder with the Python client, installed from its wheel."""
    return install_python_client(tmp_path_factory.mktemp("python"))


@pytest.fixture(scope="session")
def takens(python_site):
    sys.path.insert(0, str(python_site))
    package = importlib.import_module("takens")
    assert package.__file__.startswith(str(python_site))
    return package


@pytest.fixture
def connect(takens):
    """Makes a Python client of a daemon."""

    def make(daemon, kind=takens.Client, **options):
        addresses = {"ingest": daemon.ingest, "publish": daemon.publish, "http": daemon.http}
        return kind(**(addresses | {"timeout": TIMEOUT} | options))

    return make


@pytest.fixture
def client(connect, daemon):
    with connect(daemon) as client:
        yield client
