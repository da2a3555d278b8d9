import contextlib
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

ROOT = Path(__file__).resolve().parents[3]
BUILD = ROOT / "build"
TAKENS = BUILD / "bin/takens"
TAKENSD = BUILD / "bin/takensd"
TOOLS = BUILD / "bench"

sys.path.append(str(ROOT / "clients/python/src"))


class Invalid(Exception):
    """A measurement's conditions did not hold, so it has no figure."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Invalid(otherwise)


def wait_until(condition: Callable[[], T | None], what: str, timeout: float = 60, pause: float = 0.01) -> T:
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        require(time.monotonic() < deadline, f"gave up waiting for {what}")
        time.sleep(pause)
    return result


def output_of(*command: object) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True)
    require(done.returncode == 0, f"{command[0]} exited with {done.returncode}")
    return done.stdout


class Bench:
    """The options of a run, and its table."""

    def __init__(self, signals: int, reuse: bool, peers: Path | None, flags: list[str]) -> None:
        self.signals = signals
        self.reuse = reuse
        self.peers = peers
        self.flags = flags
        self._cases: list[str] = []
        self._offered: list[str] = []
        self._cleanup = contextlib.ExitStack()

    @contextlib.contextmanager
    def part(self, cases: list[str]) -> Iterator[None]:
        self._cases, self._offered = cases, []
        with self._cleanup:
            yield
        for case in cases:
            require(case in self._offered, f"it has no case {case!r}, only: {', '.join(self._offered)}")

    def wants(self, case: str, by_default: bool = True) -> bool:
        """Whether to run this case of the part."""
        self._offered.append(case)
        return case in self._cases if self._cases else by_default

    def folder(self) -> Path:
        """An empty one, on the build's disk, that lasts as long as the part."""
        TOOLS.mkdir(exist_ok=True)
        return Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(dir=TOOLS)))

    def print_heading(self) -> None:
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        print(
            f"{output_of(TAKENSD, '--version').strip()} on {len(os.sched_getaffinity(0))} cores of "
            f"{processor[1] if processor else os.uname().machine}, Linux {os.uname().release}\n"
        )
        self.row("Measure", "Takens", "Reference", "Ratio")
        self.row(*["---"] * 4)

    def row(self, measure: str, figure: str, reference: str = "", ratio: str = "") -> None:
        """Prints a row of a Markdown table."""
        print(f"| {measure} | {figure} | {reference} | {ratio} |", flush=True)

    def note(self, text: str) -> None:
        print(f"  ({text})", file=sys.stderr, flush=True)
