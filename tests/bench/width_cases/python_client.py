"""What the Python client costs its caller's thread, beside bare pyzmq with the generated classes."""

import asyncio
import sys
from collections.abc import Callable

import numpy as np
import pandas
import takens
import zmq
from frame import ROOT, Bench, Daemon
from frame.signals import FIRST_TIME_NS, STEP_NS
from takens.v1.takens_pb2 import Forecast, SampleBatch, Samples

from .cost import compare, finish, new_socket, own_seconds, start
from .inputs import FIRST_SECOND, Replay, batch, readings, real_forecast

CALLS = 10_000
SAMPLES = 1_000_000


def sending(bench: Bench, ingest: str) -> None:
    few, many = readings(CALLS).tolist(), readings(SAMPLES)
    times_ns = FIRST_TIME_NS + STEP_NS * np.arange(SAMPLES)
    series = pandas.Series(many, pandas.to_datetime(times_ns, utc=True))
    row = {f"sensor/{i}": value for i, value in enumerate(few)}
    frame = pandas.DataFrame(many.reshape(1000, -1), series.index[:1000]).rename(columns=str)

    with takens.Client(ingest=ingest) as client, new_socket(zmq.PUSH) as push:
        push.connect(ingest)

        async def send_async() -> None:
            async with takens.AsyncClient(ingest=ingest) as other:
                for value in few:
                    await other.send("tank", value)

        def send_each() -> None:
            for value in few:
                client.send("tank", value)

        def send_each_timed() -> None:
            for i, value in enumerate(few):
                client.send("tank", value, FIRST_SECOND + i)

        def bare_each() -> None:
            for value in few:
                push.send(batch("tank", [value]))

        def bare_row() -> None:
            parts = [Samples(stream=name, values=[value]) for name, value in row.items()]
            push.send(SampleBatch(streams=parts).SerializeToString())

        def bare_timed() -> None:
            push.send(batch("tank", many.tolist(), times_ns.tolist()))

        cases: list[tuple[str, int, Callable[[], object], Callable[[], object]]] = [
            ("`send` of a number", CALLS, send_each, bare_each),
            ("`send` of a number and a time", CALLS, send_each_timed, bare_each),
            ("`await send` of a number", CALLS, lambda: asyncio.run(send_async()), bare_each),
            ("`send_many` of 10,000 numbers", 1, lambda: client.send_many(row), bare_row),
            (
                "`send` of an array of a million",
                1,
                lambda: client.send("tank", many),
                lambda: push.send(batch("tank", many.tolist())),
            ),
            (
                "`send` of a million with Unix times",
                1,
                lambda: client.send("tank", many, times_ns / 1e9),
                bare_timed,
            ),
            ("`send` of a series of a million", 1, lambda: client.send("tank", series), bare_timed),
            ("`send_many` of a frame of 1,000 by 1,000", 1, lambda: client.send_many(frame), bare_timed),
        ]
        for name, calls, ours, bare in cases:
            compare(bench, f"Python: {name}", own_seconds(ours) / calls, "pyzmq", own_seconds(bare) / calls)


def receiving(bench: Bench) -> None:
    frames = real_forecast(bench)
    with Replay(frames) as replay:
        with takens.Client(publish=replay.endpoint) as client:
            forecasts = client.forecasts()
            replay.serve(3 * CALLS)
            ours = own_seconds(lambda: [next(forecasts).origin for _ in range(CALLS)])
        with new_socket(zmq.SUB) as sub:
            sub.subscribe(b"forecast/")
            sub.connect(replay.endpoint)
            replay.serve(3 * CALLS)
            bare = own_seconds(
                lambda: [Forecast.FromString(sub.recv_multipart()[1]).origin for _ in range(CALLS)]
            )
    compare(bench, "Python: receive a forecast", ours / CALLS, "pyzmq", bare / CALLS)

    kept = [Forecast.FromString(frames[1])] * CALLS

    def curves() -> list[list[float]]:
        return [list(c) for f in kept for band in f.intervals for c in (band.lower, band.upper)] + [
            list(f.values) for f in kept
        ]

    ours, bare = own_seconds(lambda: takens.to_frame(kept), 1), own_seconds(lambda: np.array(curves()), 1)
    compare(bench, "Python: `to_frame` of 10,000 forecasts", ours, "their numbers into NumPy", bare)


def importing(bench: Bench) -> None:
    def seconds(modules: str) -> float:
        env = {"PYTHONPATH": str(ROOT / "clients/python/src")}
        return min(finish(start(sys.executable, "-c", f"import {modules}", env=env)) for _ in range(3))

    compare(
        bench,
        "Python: start and import",
        seconds("takens"),
        "pyzmq and protobuf",
        seconds("zmq, google.protobuf.descriptor_pb2"),
    )


def calls(bench: Bench) -> None:
    with Daemon(bench, "--exclude", "*") as sink:
        sending(bench, sink.ingest)
    receiving(bench)
    importing(bench)
