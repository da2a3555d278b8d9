"""Forecasts and samples a second, over 200 streams. Cases: auto, ridge, batches, peers."""

from statistics import median

from frame import Bench, Daemon, Fleet, Relay, require
from frame.peers import time_peer

PLACE = 2
STREAMS = 200
WINDOW = 2000  # Messages under way.
ROUNDS = 3
THREADS = ["receiver", "takens-shard", "ZMQbg/IO/0", "takens-store", "takens-train"]


def note_costs(bench: Bench, daemon: Daemon, count: int, unit: str) -> None:
    costs = ", ".join(f"{thread} {1e6 * daemon.cpu_seconds(thread) / count:.2f}" for thread in THREADS)
    bench.note(f"CPU µs a {unit}, by thread: {costs}")


def forecasts(bench: Bench, model: str) -> float:
    fleet = Fleet(bench, model)
    with fleet.daemon(fleet.state(STREAMS)) as daemon:
        load = fleet.load(daemon, STREAMS)
        fleet.keep_training(daemon, streams=8)
        first = load.saturate(0.5, WINDOW)
        with Relay(first.forecast_bytes) as relay:
            ours, bare = [], []
            for _ in range(ROUNDS):
                ours.append(load.saturate(2, WINDOW))
                with daemon.paused():
                    bare.append(fleet.load(relay, STREAMS).saturate(0.7, WINDOW))
        note_costs(bench, daemon, sum(outcome.sent for outcome in [first, *ours]), "forecast")
        require(daemon.counters()["cheap_jobs"] > 0, "no training ran")
        fleet.check(daemon, STREAMS)
    rate, reference = (median(outcome.rate for outcome in runs) for runs in (ours, bare))
    bench.row(
        f"Forecasts a second over {STREAMS} streams, `{model}`",
        f"{round(rate, -2):,.0f}",
        f"relay {round(reference, -3):,.0f}",
        f"{rate / reference:.1%}",
    )
    return rate


def batches(bench: Bench) -> None:
    batch = 1000
    fleet = Fleet(bench)
    with fleet.daemon(fleet.state(STREAMS)) as daemon:
        outcome = fleet.load(daemon, STREAMS).saturate(6, window=64, batch=batch)
        note_costs(bench, daemon, batch * outcome.sent, "sample")
        require(daemon.counters()["cheap_jobs"] > 0, "no training ran")
        fleet.check(daemon, STREAMS)
    bench.row("Samples a second in batches of 1,000, `auto`", f"{batch * outcome.rate / 1e6:.2f} million")


def run(bench: Bench) -> None:
    with_peers = bench.wants("peers")
    for model, work in [("auto", "river_forecast"), ("ridge", "sklearn_forecast")]:
        if not bench.wants(model) and not with_peers:
            continue
        rate = forecasts(bench, model)
        if with_peers:
            library, seconds = time_peer(bench, work, Fleet(bench, model).history(0))
            reference = f"{library}: {1 / seconds:,.0f}"
            bench.row(
                "The same, beside a library with no sockets or bands",
                "",
                reference,
                f"{rate * seconds:,.0f} x",
            )
    if bench.wants("batches"):
        batches(bench)
