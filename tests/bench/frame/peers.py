"""Runs tools/peer_work.py in a virtual environment of its own."""

import json
import sys
from pathlib import Path

from .bench import ROOT, TOOLS, Bench, output_of
from .signals import Signal


def _environment(bench: Bench) -> Path:
    folder = bench.peers or TOOLS / "peers"
    if not bench.peers and not (folder / "installed").exists():
        bench.note(f"installing the current River, scikit-learn and PyTorch into {folder}")
        output_of(sys.executable, "-m", "venv", folder)
        output_of(folder / "bin/pip", "install", "--quiet", "river", "scikit-learn", "torch")
        (folder / "installed").touch()
    return folder


def time_peer(bench: Bench, work: str, values: Signal) -> tuple[str, float]:
    """Returns the library's name and version, and the processor seconds that it needs for the work."""
    path = bench.folder() / "values.f64"
    values.tofile(path)
    script = ROOT / "tests/bench/tools/peer_work.py"
    library, seconds = json.loads(output_of(_environment(bench) / "bin/python", script, work, path))
    return library, seconds
