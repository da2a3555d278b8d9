"""Starts the real programs and talks to them over real sockets.

TAKENS_BUILD names the build folder, by default `build`.
"""

from .broker import Broker, free_port, wait_for_sources
from .daemon import Daemon, Subscriber
from .installs import install_python_client, output_of, pip
from .programs import (
    BUILD,
    PROMTOOL,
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
    "PROMTOOL",
    "ROOT",
    "TAKENS",
    "TAKENSD",
    "TIMEOUT",
    "Broker",
    "Daemon",
    "Sensor",
    "Subscriber",
    "batch",
    "free_port",
    "install_python_client",
    "lorenz",
    "output_of",
    "pb",
    "pip",
    "run_takens",
    "run_takensd",
    "running_takens",
    "sine",
    "wait_for_sources",
    "wait_until",
]
