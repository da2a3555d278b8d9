"""What the parts of the benchmark share."""

from .bench import BUILD, ROOT, TAKENS, TAKENSD, Bench, Invalid, require, wait_until
from .daemon import Daemon
from .fleet import Fleet
from .load import Load, Relay

__all__ = [
    "BUILD",
    "ROOT",
    "TAKENS",
    "TAKENSD",
    "Bench",
    "Daemon",
    "Fleet",
    "Invalid",
    "Load",
    "Relay",
    "require",
    "wait_until",
]
