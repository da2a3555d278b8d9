"""Round trips from a sample to its forecast. Cases: auto, ridge, busy, neighbour."""

from concurrent.futures import ThreadPoolExecutor
from statistics import median

from frame import Bench, Fleet, Relay, require

PLACE = 1
ROUNDS = 5
ROUND_SECONDS = 0.6


def compare(bench: Bench, measure: str, model: str, busy: bool) -> None:
    """Takes turns with the relay, which has the machine to itself, and reports the middle round of each."""
    fleet = Fleet(bench, model)
    streams = bench.signals
    with fleet.daemon(fleet.state(streams)) as daemon:
        load = fleet.load(daemon, streams)
        if busy:
            fleet.keep_training(daemon, streams=40)
        with Relay(load.take_turns(0.3).forecast_bytes) as relay:
            ours, bare = [], []
            for _ in range(ROUNDS):
                ours.append(load.take_turns(ROUND_SECONDS))
                with daemon.paused():
                    bare.append(fleet.load(relay, streams).take_turns(ROUND_SECONDS))
        require(not busy or daemon.counters()["waiting_jobs"] > 0, "training ran out of work")
        fleet.check(daemon, streams)
    figure, reference = (1e6 * median(o.p99_s if busy else o.median_s for o in runs) for runs in (ours, bare))
    bench.row(measure, f"{figure:.0f} µs", f"relay {reference:.0f} µs", f"{figure / reference:.2f} x")


def beside_a_fast_stream(bench: Bench) -> None:
    seconds, hz = 5, 100_000
    fleet = Fleet(bench)
    with fleet.daemon(fleet.state(2)) as daemon, ThreadPoolExecutor() as pool:
        slow = fleet.load(daemon, 1)
        alone = slow.take_turns(2, pause_s=0.01)
        flood = pool.submit(fleet.load(daemon, 1, first_stream=1).keep_pace, seconds, hz, may_skip=True)
        beside = slow.take_turns(seconds, pause_s=0.01)
        fast = flood.result()
        fleet.check(daemon, 2, may_skip=True)
    bench.row(
        "Round trip of a slow stream beside one of 100,000 messages a second: median, 99th percentile",
        f"{1e3 * beside.median_s:.2f} ms, {1e3 * beside.p99_s:.1f} ms",
        f"alone {1e3 * alone.median_s:.2f} ms, {1e3 * alone.p99_s:.1f} ms",
    )
    share, lag = fast.received / fast.sent, max(fast.seconds - seconds, 0)
    bench.note(f"the fast stream published {share:.0%} of its forecasts, and ended {lag:.1f} s behind")


def run(bench: Bench) -> None:
    for model in ["auto", "ridge"]:
        if bench.wants(model):
            compare(bench, f"Median round trip, `{model}`", model, busy=False)
    if bench.wants("busy"):
        compare(bench, "99th percentile while other streams train flat out", "auto", busy=True)
    if bench.wants("neighbour"):
        beside_a_fast_stream(bench)
