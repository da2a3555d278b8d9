import pytest
import zmq
from harness import Daemon, Sensor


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

    def start(*arguments, folder=tmp_path, wait=True, **options):
        daemons.append(
            Daemon(context, folder, tmp_path / f"takensd-{len(daemons)}.log", arguments, **options)
        )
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
def sensor(context):
    return Sensor(context)
