"""Runs parts of the benchmark on the programs in build/. scripts/bench builds them first.

Each other file in this folder is a part, named for the file. Its docstring describes it, and its
run(bench) measures and reports. Those with a PLACE make up the table, in that order.
"""

import argparse
import importlib
import signal
import sys
from pathlib import Path

from frame import Bench, Invalid


def main() -> int:
    names = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))
    parts = {name: module for name in names if hasattr(module := importlib.import_module(name), "run")}
    table = sorted((name for name in parts if hasattr(parts[name], "PLACE")), key=lambda n: parts[n].PLACE)
    listing = "".join(f"\n  {name:10} {(part.__doc__ or '').splitlines()[0]}" for name, part in parts.items())
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measures the real daemon through real sockets, beside references from the same run.",
        epilog=f"parts:{listing}\n\nWith no part, it runs: {' '.join(table)}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", metavar="PART[:CASE,...]", help="such as rate, or rate:auto")
    parser.add_argument("--signals", type=int, default=24, metavar="N", help="distinct signals to train [24]")
    parser.add_argument(
        "--reuse", action="store_true", help="keep saved streams, even those of an older build"
    )
    parser.add_argument("--peers", type=Path, metavar="VENV", help="has River, scikit-learn and PyTorch")
    parser.add_argument("--flags", default="", help="more for takensd, such as --flags='--threads 1'")
    options = parser.parse_args()
    chosen = [word.partition(":") for word in options.parts or table]
    for name, _, _ in chosen:
        if name not in parts:
            parser.error(f"no part is named {name!r}; choose from {', '.join(parts)}")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the daemons are stopped too.
    bench = Bench(options.signals, options.reuse, options.peers, options.flags.split())
    bench.print_heading()
    status = 0
    for name, _, cases in chosen:
        try:
            with bench.part(cases.split(",") if cases else []):
                parts[name].run(bench)
        except Invalid as fault:
            print(f"scripts/bench: {name} is invalid: {fault}", file=sys.stderr)
            status = 1
    return status


sys.exit(main())
