"""Starts the real programs and talks to them over real sockets.

TAKENS_BUILD names the build folder, by default `build`.
"""

from .daemon import Daemon, Subscriber
from .installs import install_python_client, output_of, pip
from .programs import (
    BUILD,
    ROOT,
    TAKENS,
    TAKENSD,
    TIMEOUT,
    run_takens,
    run_takensd,
    running_takens,
    wait_until,
)
from .protocol import batch, pb
from .sensors import Sensor, lorenz, sine

__all__ = [
    "BUILD",
    "ROOT",
    "TAKENS",
    "TAKENSD",
    "TIMEOUT",
    "Daemon",
    "Sensor",
    "Subscriber",
    "batch",
    "install_python_client",
    "lorenz",
    "output_of",
    "pb",
    "pip",
    "run_takens",
    "run_takensd",
    "running_takens",
    "sine",
    "wait_until",
]
