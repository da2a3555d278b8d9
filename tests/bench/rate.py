"""Forecasts and samples a second, over 200 streams. Cases: auto, prior, ridge, batches, peers."""

from statistics import mean, median

from frame import Bench, Daemon, Fleet, Relay, require
from frame.peers import time_peer

PLACE = 2
STREAMS = 200
WINDOW = 2000  # Messages under way.
ROUNDS = 3
NEW_STEPS = range(64, 512)  # Of streams that rely on the prior.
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


def new_streams(bench: Bench, trained_rate: float) -> None:
    fleet = Fleet(bench)
    rates = []
    for _ in range(ROUNDS):
        with fleet.daemon(bench.folder()) as daemon:
            load = fleet.load(daemon, STREAMS, step=0)
            load.saturate(0, WINDOW, batch=NEW_STEPS.start)
            runs = []
            while load.step < NEW_STEPS.stop:
                runs.append(load.saturate(0.25, WINDOW))
            rates.append(sum(run.received for run in runs) / sum(run.seconds for run in runs))
            shares = [status["accuracy"]["models"] for status in daemon.streams()]
            weight = mean(sum(m["weight"] for m in each if m["name"] == "prior") for each in shares)
            require(weight > 0.5, f"the prior has only {weight:.0%} of the weight")
    bench.note(f"the prior had {weight:.0%} of the weight at step {load.step}")
    bench.row(
        f"Forecasts a second over {STREAMS} new streams, which rely on the prior",
        f"{round(median(rates), -2):,.0f}",
        f"trained {round(trained_rate, -2):,.0f}",
        f"{median(rates) / trained_rate:.0%}",
    )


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
        with_prior = model == "auto" and bench.wants("prior")
        if not (bench.wants(model) or with_peers or with_prior):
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
        if with_prior:
            new_streams(bench, rate)
    if bench.wants("batches"):
        batches(bench)
