import hashlib
import os
import shutil
from pathlib import Path

import numpy as np

from . import signals
from .bench import BUILD, TAKENSD, TOOLS, Bench, output_of, require
from .daemon import Daemon
from .load import Load, Server

HISTORY_STEPS = 16384
SIGNAL_STEPS = HISTORY_STEPS + 250_000
NAIVE_MODELS = ("last", "median", "season")


def sensor_name(index: int) -> str:
    return f"sensor/{index:05}"


def _digest(*paths: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


class Fleet:
    """Streams with full histories and all their models. A build trains them once, and keeps their state."""

    def __init__(self, bench: Bench, model: str = "auto") -> None:
        self._bench = bench
        self._model = model
        self._signals_path = TOOLS / f"signals-{bench.signals}-{_digest(Path(signals.__file__))}.f64"
        if not self._signals_path.exists():
            rows = [signals.make_signal(i, SIGNAL_STEPS) for i in range(bench.signals)]
            np.array(rows).tofile(self._signals_path)
        self._readings = np.memmap(self._signals_path, np.float64, "r").reshape(bench.signals, -1)

        self._folder = TOOLS / f"trained-{model}-{bench.signals}"
        stamp = self._folder / "build"
        build = _digest(TAKENSD, Path(signals.__file__), *sorted(BUILD.glob("lib/**/*.so")))
        if not stamp.exists() or not (bench.reuse or stamp.read_text() == build):
            self._train()
            stamp.write_text(build)

    def _train(self) -> None:
        count = self._bench.signals
        self._bench.note(f"training {count} streams with --model {self._model}")
        shutil.rmtree(self._folder, ignore_errors=True)
        flags = ["--model", self._model, "--training-cores", len(os.sched_getaffinity(0))]
        with Daemon(self._bench, *flags, state=self._folder) as daemon:
            for i in range(count):
                daemon.send(sensor_name(i), self.history(i))
            daemon.wait_until_trained(count * HISTORY_STEPS)
            self._bench.note(f"{daemon.cpu_seconds('takens-train') / count:.2f} CPU s for each")

    def readings(self, index: int) -> signals.Signal:
        return np.asarray(self._readings[index % len(self._readings)])

    def history(self, index: int) -> signals.Signal:
        return self.readings(index)[:HISTORY_STEPS]

    def state(self, streams: int) -> Path:
        """A state directory of this many streams: the trained ones' records, repeated under other names."""
        kept = self._bench.reuse and streams > 1000
        folder = self._folder / str(streams) if kept else self._bench.folder() / "state"
        if not folder.exists():
            folder.mkdir()
            output_of(TOOLS / "multiply", self._folder / "state.db", folder / "state.db", streams)
        return folder

    def daemon(self, state: Path) -> Daemon:
        return Daemon(self._bench, "--model", self._model, state=state)

    def load(self, server: Server, streams: int, first_stream: int = 0, step: int = HISTORY_STEPS) -> Load:
        return Load(server, self._signals_path, self._bench.signals, streams, step, first_stream)

    def keep_training(self, daemon: Daemon, streams: int) -> None:
        """Loads the histories of more streams, which have no models yet."""
        for i in range(streams):
            daemon.send(f"new/{i}", self.history(i))

    def check(self, daemon: Daemon, streams: int, may_skip: bool = False) -> None:
        """The streams must be ready, with full histories and fitted models that beat a naive forecast."""
        sensors = [status for status in daemon.streams() if status["stream"].startswith("sensor/")]
        require(len(sensors) == streams, f"{len(sensors)} of {streams} streams are there")
        ratios = []
        for status in sensors:
            name, accuracy = status["stream"], status["accuracy"]
            require(status["state"] != "STATE_WARMING_UP", f"{name} is warming up")
            require(int(status["history_steps"]) >= HISTORY_STEPS, f"{name} has a short history")
            require(any(m["name"] not in NAIVE_MODELS for m in accuracy["models"]), f"{name} is untrained")
            ratios.append(accuracy["error"][0] / accuracy["naive_error"][0])
        require(np.mean(ratios) < 0.9, f"the errors are {np.mean(ratios):.2f} of a naive forecast's")
        counters = daemon.counters()
        for name in ["damaged_streams", "damaged_records", "refused_samples", "failed_commits"]:
            require(counters[name] == 0, f"{name} is {counters[name]}")
        require(may_skip or not counters.get("skipped_forecasts"), "forecasts were skipped")
