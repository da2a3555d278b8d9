from __future__ import annotations

from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any

from .v1.takens_pb2 import Event, Forecast

if TYPE_CHECKING:
    import pandas


def to_datetime(time_ns: int) -> datetime:
    """A message's time, in UTC and to the microsecond."""
    return datetime(1970, 1, 1, tzinfo=timezone.utc) + timedelta(microseconds=time_ns // 1000)


def to_frame(messages: Forecast | Event | Iterable[Forecast] | Iterable[Event]) -> pandas.DataFrame:
    """A data frame, which needs pandas.

    One forecast gives the columns forecast, lo80, hi80 and so on, by time, or by step if it has no times.
    Several give a row for each of their steps, with stream, origin, step and time as columns too.
    Events give a row each.
    """
    import pandas

    if isinstance(messages, Forecast):
        index = "time" if messages.HasField("start_time_ns") else "step"
        frame = to_frame([messages]).set_index(index)
        return frame.loc[:, "forecast":]

    rows: list[dict[str, Any]] = []
    for message in [messages] if isinstance(messages, Event) else messages:
        rows += forecast_rows(message) if isinstance(message, Forecast) else [event_row(message)]
    frame = pandas.DataFrame(rows)
    if rows:
        # By way of floats, as a column with gaps would go, the times would lose digits.
        times_ns = pandas.array([row["time"] for row in rows], dtype="Int64")
        frame["time"] = pandas.to_datetime(pandas.Series(times_ns), unit="ns", utc=True)
    return frame


def forecast_rows(forecast: Forecast) -> list[dict[str, Any]]:
    columns = {"forecast": forecast.values}
    for band in forecast.intervals:
        columns |= {f"lo{100 * band.level:g}": band.lower, f"hi{100 * band.level:g}": band.upper}
    timed = forecast.HasField("start_time_ns")
    return [
        {
            "stream": forecast.stream,
            "origin": forecast.origin,
            "step": lead + 1,
            "time": forecast.start_time_ns + lead * forecast.step_ns if timed else None,
            **dict(zip(columns, numbers, strict=True)),
        }
        for lead, numbers in enumerate(zip(*columns.values(), strict=True))
    ]


def event_row(event: Event) -> dict[str, Any]:
    return {
        "stream": event.stream,
        "origin": event.origin,
        "time": event.time_ns,
        "kind": KINDS.get(event.kind, str(event.kind)),
        "ended": event.ended,
        "detail": event.detail,
    }


KINDS = {
    kind.number: kind.name.removeprefix("KIND_").lower()
    for kind in Event.DESCRIPTOR.enum_types_by_name["Kind"].values
}
