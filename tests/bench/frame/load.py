import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from .bench import TOOLS, output_of, require


class Server(Protocol):
    ingest: str
    publish: str


class Relay:
    """Answers each message with `forecast_bytes` bytes, and computes nothing. Use it in a with statement."""

    def __init__(self, forecast_bytes: int) -> None:
        self.process = subprocess.Popen([TOOLS / "relay", str(forecast_bytes)], stdout=subprocess.PIPE)
        assert self.process.stdout
        self.ingest, self.publish = self.process.stdout.readline().decode().split()

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.communicate()


@dataclass
class Outcome:
    seconds: float
    sent: int
    received: int
    next_step: int
    forecast_bytes: int
    median_s: float
    p99_s: float

    @property
    def rate(self) -> float:
        return self.received / self.seconds


@dataclass
class Load:
    """Drives streams with the C++ generator. Each run takes up their signals where the last left off.

    A run is invalid unless each message gets its forecast.
    """

    server: Server
    signals_path: Path
    signals: int
    streams: int
    step: int
    first_stream: int = 0

    def take_turns(self, seconds: float, pause_s: float = 0) -> Outcome:
        """One message at a time."""
        return self._run("turns", pause_s, seconds)

    def saturate(self, seconds: float, window: int, batch: int = 1) -> Outcome:
        """As fast as the forecasts come, with `window` messages under way. At least one for each stream."""
        return self._run("saturate", window, seconds, batch)

    def keep_pace(self, seconds: float, hz: float, may_skip: bool = False) -> Outcome:
        return self._run("pace", hz, seconds, may_skip=may_skip)

    def _run(
        self, pattern: str, setting: float, seconds: float, batch: int = 1, may_skip: bool = False
    ) -> Outcome:
        where = [self.server.ingest, self.server.publish, self.signals_path, self.signals]
        what = [self.first_stream, self.streams, self.step, batch]
        outcome = Outcome(**json.loads(output_of(TOOLS / "load", pattern, setting, seconds, *where, *what)))
        require(
            may_skip or outcome.received == outcome.sent,
            f"{outcome.sent:,} messages got {outcome.received:,} forecasts",
        )
        self.step = outcome.next_step
        return outcome
