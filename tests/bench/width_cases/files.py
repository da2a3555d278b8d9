"""The commands that read a file."""

from pathlib import Path

import pandas
from frame import Bench, Daemon

from .cost import compare, own_seconds, takens_seconds
from .inputs import FIRST_SECOND, dates, readings, recording, write_table

ROWS = 1_000_000
LONG_ROWS = 5_000_000


def pandas_seconds(
    path: Path, date_format: str | None = "ISO8601", separator: str = ",", decimal: str = "."
) -> float:
    def read() -> None:
        table = pandas.read_csv(path, sep=separator, decimal=decimal, usecols=["time", "level"])
        if date_format:
            pandas.to_datetime(table["time"], format=date_format)

    return own_seconds(read, rounds=1)


def read(bench: Bench) -> None:
    values, stamps = readings(ROWS).tolist(), dates(ROWS)
    local = [f"{s[8:10]}.{s[5:7]}.{s[:4]} {s[11:19]}" for s in stamps]
    commas = [str(value).replace(".", ",") for value in values]
    local_format = "%d.%m.%Y %H:%M:%S"
    iso = recording(bench, ROWS)
    unix = write_table(bench, "time,level", "{},{}", range(FIRST_SECOND, FIRST_SECOND + ROWS), values)
    german = write_table(bench, "time;level", "{};{}", local, commas)
    others = "".join(f",other{i}" for i in range(98))
    wide = write_table(bench, "time,level" + others, "{0},{1}" + ",{1}" * 98, stamps[: ROWS // 10], values)
    german_reference = pandas_seconds(german, local_format, ";", ",")
    cases: list[tuple[str, list[object], float]] = [
        ("a million rows with ISO dates", [iso], pandas_seconds(iso)),
        ("a million rows with Unix times", [unix], pandas_seconds(unix, None)),
        (
            "a million rows with local dates and decimal commas",
            [german, "--timezone", "Europe/Berlin"],
            german_reference,
        ),
        ("the same by `--time-format`", [german, "--time-format", local_format], german_reference),
        ("100,000 rows of 100 columns", [wide, "--column", "level"], pandas_seconds(wide)),
    ]
    with Daemon(bench, "--exclude", "*") as sink:
        for name, arguments, reference in cases:
            seconds = takens_seconds("send", *arguments, "--stream", "tank", "--to", sink.ingest)
            compare(bench, f"`takens send`, {name}", seconds, "`pandas.read_csv`", reference)


def send(bench: Bench) -> None:
    small, large = recording(bench, 100), recording(bench, ROWS)
    with Daemon(bench, "--model", "ridge") as daemon:
        where = ["--to", daemon.ingest, "--http", daemon.http, "--stream"]
        seconds = takens_seconds("send", small, *where, "small")
        compare(bench, "`takens send`, 100 rows", seconds, "`takens --version`", takens_seconds("--version"))
        reference = pandas_seconds(large)
        for flags in [["--backfill"], ["--dry-run"]]:
            command = " ".join(["send", *flags])
            seconds = takens_seconds("send", large, *where, command, *flags)
            compare(bench, f"`takens {command}`, a million rows", seconds, "`pandas.read_csv`", reference)


def backtest(bench: Bench) -> None:
    seconds = takens_seconds("backtest", recording(bench, 100))
    compare(bench, "`takens backtest`, 100 rows", seconds, "`takens --version`", takens_seconds("--version"))
    path = recording(bench, 10_000)
    plain = takens_seconds("backtest", path)
    compare(
        bench,
        "`takens backtest`, 100,000 rows",
        takens_seconds("backtest", recording(bench, 100_000)),
        "10,000 rows",
        plain,
    )
    cases: dict[str, list[object]] = {
        "`--forecasts` at every origin": ["--forecasts", "-"],
        "`--report` and an alarm": ["--report", bench.folder() / "report.html", "--alarm-above", 24],
    }
    for name, flags in cases.items():
        compare(
            bench,
            f"`takens backtest`, 10,000 rows with {name}",
            takens_seconds("backtest", path, *flags),
            "without",
            plain,
        )


def long_backtest(bench: Bench) -> None:
    paths = [recording(bench, rows) for rows in (LONG_ROWS, LONG_ROWS // 10)]
    for model in ["ridge", "auto"]:
        long, short = (takens_seconds("backtest", path, "--model", model) for path in paths)
        compare(bench, f"`takens backtest --model {model}`, 5 million rows", long, "500,000 rows", short)


def forecast(bench: Bench) -> None:
    short, long = (takens_seconds("forecast", recording(bench, rows)) for rows in (10_000, LONG_ROWS))
    compare(bench, "`takens forecast`, 5 million rows", long, "10,000 rows", short)


def analyze(bench: Bench) -> None:
    short, long = (takens_seconds("analyze", recording(bench, rows, index=2)) for rows in (2000, ROWS))
    compare(bench, "`takens analyze`, a million rows", long, "2,000 rows", short)
