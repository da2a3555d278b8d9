"""What a sample costs the daemon in each format, beside protobuf through the same socket."""

import json
from collections.abc import Callable, Sequence

import numpy as np
from frame import Bench, Daemon
from frame.signals import STEP_NS

from .cost import compare, feed
from .inputs import FIRST_SECOND, batch, dates, readings

Encoder = Callable[[Sequence[float], range], bytes]  # Of values and their steps.
FIELDS = 1000


def seconds_of(steps: range) -> range:
    return range(FIRST_SECOND + steps.start, FIRST_SECOND + steps.stop)


def lines(line: str, *columns: Sequence[object]) -> bytes:
    return "\n".join(map(line.format, *columns)).encode()


def document(values: Sequence[float], steps: range) -> bytes:
    if len(values) == 1:
        return json.dumps({"value": values[0], "ts": seconds_of(steps)[0]}).encode()
    return json.dumps({"value": values, "ts": list(seconds_of(steps))}).encode()


def sample_seconds(bench: Bench, encode: Encoder, size: int, samples: int, *flags: object) -> float:
    values = readings(samples).tolist()
    payloads = (encode(values[at : at + size], range(at, at + size)) for at in range(0, samples, size))
    messages = [[b"tank", payload] for payload in payloads]
    with Daemon(bench, "--model", "ridge", *flags) as daemon:
        return feed(daemon, messages, samples) / samples


def one_stream(bench: Bench, size: int, samples: int) -> None:
    days = dates(samples)
    untimed: list[tuple[str, str, Encoder]] = [
        ("text", "", lambda values, _: lines("{}", values)),
        ("f32", "", lambda values, _: np.array(values, "<f4").tobytes()),
        ("f64", "", lambda values, _: np.array(values, "<f8").tobytes()),
    ]
    timed: list[tuple[str, str, Encoder]] = [
        ("text", " with Unix times", lambda values, steps: lines("tank {} {}", values, seconds_of(steps))),
        (
            "text",
            " with dates",
            lambda values, steps: lines("tank {} {}", values, days[steps.start : steps.stop]),
        ),
        ("json", " with Unix times", document),
    ]
    references: list[Encoder] = [
        lambda values, _: batch("tank", values),
        lambda values, steps: batch("tank", values, [STEP_NS * second for second in seconds_of(steps)]),
    ]
    for kinds, protobuf in zip([untimed, timed], references, strict=True):
        reference = sample_seconds(bench, protobuf, size, samples)
        for name, detail, encode in kinds:
            seconds = sample_seconds(bench, encode, size, samples, "--format", name)
            compare(
                bench, f"A sample as `{name}`{detail}, {size:,} in a message", seconds, "protobuf", reference
            )


def many_streams(bench: Bench) -> None:
    samples, names = 60 * FIELDS, [f"field{i}" for i in range(FIELDS)]
    maps = [word for name in names for word in ("--map", f"/{name}={name}")]
    kinds: list[tuple[str, Sequence[object], Encoder]] = [
        ("text", ["--stream-name", "{name}"], lambda values, _: lines("{} {}", names, values)),
        ("json", maps, lambda values, _: json.dumps(dict(zip(names, values, strict=True))).encode()),
        ("f32", ["--channels", FIELDS], lambda values, _: np.array(values, "<f4").tobytes()),
    ]

    def protobuf(values: Sequence[float], _: range) -> bytes:
        return b"".join(batch(name, [value]) for name, value in zip(names, values, strict=True))

    reference = sample_seconds(bench, protobuf, FIELDS, samples)
    for name, flags, encode in kinds:
        seconds = sample_seconds(bench, encode, FIELDS, samples, "--format", name, *flags)
        compare(
            bench, f"A sample as `{name}`, {FIELDS:,} streams in a message", seconds, "protobuf", reference
        )


def formats(bench: Bench) -> None:
    one_stream(bench, size=1, samples=30_000)
    one_stream(bench, size=10_000, samples=500_000)
    many_streams(bench)
