"""Settings far from their defaults, each beside the default."""

import re
import resource
import shutil

from frame import TAKENS, TAKENSD, Bench, Daemon
from frame.bench import output_of
from frame.fleet import HISTORY_STEPS

from .cost import compare, feed, finish, own_seconds, start, takens_seconds
from .inputs import batch, fill, readings, recording


def forecast_seconds(bench: Bench, steps: int, count: int, *flags: object) -> tuple[float, float]:
    """For training on this many steps, and for each sample and its forecast after that."""
    with Daemon(bench, *flags) as daemon:
        fill(daemon, 1, steps)
        daemon.wait_until_trained(steps)
        training = daemon.cpu_seconds("takens-train")
        messages = [[batch("sensor/0", [value])] for value in readings(steps + count)[steps:]]
        before = daemon.counters()["forecasts"]
        seconds = feed(daemon, messages, count)
        return training, seconds / (daemon.counters()["forecasts"] - before)


def compare_settings(
    bench: Bench, name: str, costs: tuple[float, float], default: str, usual: tuple[float, float]
) -> None:
    compare(bench, f"Training `auto` on a full history, {name}", costs[0], default, usual[0])
    compare(bench, f"A sample and its forecast, {name}", costs[1], default, usual[1])


def horizons(bench: Bench) -> None:
    usual = forecast_seconds(bench, HISTORY_STEPS, 2000)
    for horizon in [1, 2000]:
        costs = forecast_seconds(bench, HISTORY_STEPS, 2000, "--horizon", horizon)
        compare_settings(bench, f"horizon {horizon:,}", costs, "horizon 32", usual)


def histories(bench: Bench) -> None:
    usual, long = (
        forecast_seconds(bench, steps, 2000, "--history", steps)
        for steps in (HISTORY_STEPS, 10 * HISTORY_STEPS)
    )
    compare_settings(bench, f"history {10 * HISTORY_STEPS:,}", long, f"{HISTORY_STEPS:,}", usual)


def sections(bench: Bench) -> None:
    def seconds(count: int) -> float:
        path = bench.folder() / "takensd.toml"
        path.write_text(
            "".join(f'[[stream]]\nmatch = "plant/{i}/*"\nalarm_above = {i}\n' for i in range(count))
        )
        return finish(start(TAKENSD, "--check-config", "--config", path))

    compare(bench, "Checking a file of 10,000 `[[stream]]` patterns", seconds(10_000), "1,000", seconds(1000))


def saved_state(bench: Bench) -> None:
    for streams, steps in [(1000, 200), (100, HISTORY_STEPS), (10, 10 * HISTORY_STEPS)]:
        flags = ["--model", "ridge", "--history", max(steps, HISTORY_STEPS)]
        with Daemon(bench, *flags) as daemon:
            fill(daemon, streams, steps)
            daemon.wait_until_trained(streams * steps)
            stopping = -daemon.cpu_seconds() - children_seconds() + daemon.cpu_seconds("takens-store")
        saving = stopping + children_seconds()
        database = daemon.state / "state.db"
        copying = own_seconds(lambda: shutil.copy(database, bench.folder()))  # noqa: B023
        reference = f"a copy of its {database.stat().st_size / 1e6:.0f} MB"
        with Daemon(bench, *flags, state=daemon.state) as restored:
            fill(restored, streams, steps=1)
            restoring = restored.cpu_seconds() - restored.cpu_seconds("takens-train")
        compare(
            bench, f"Saving {streams:,} streams of {steps:,} steps, and stopping", saving, reference, copying
        )
        compare(bench, "Restoring them, to a forecast of each", restoring, reference, copying)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def instruction_levels(bench: Bench) -> None:
    path = recording(bench, 4000, index=7)
    costs = {}
    for hidden in ["", "-AVX512F", "-AVX2"]:
        env = {"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={hidden}"}
        level = re.findall(
            r"\((.*)\)", output_of("env", f"GLIBC_TUNABLES={env['GLIBC_TUNABLES']}", TAKENS, "--version")
        )[0]
        if level not in costs:
            costs[level] = takens_seconds("backtest", path, env=env)
    lowest, reference = costs.popitem()
    for level, seconds in costs.items():
        compare(bench, f"`takens backtest`, 4,000 chaotic rows with {level}", seconds, lowest, reference)
