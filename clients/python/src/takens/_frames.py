from __future__ import annotations

import itertools
from collections import defaultdict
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

    runs = itertools.groupby([messages] if isinstance(messages, Event) else messages, type)
    frames = [(forecast_frame if kind is Forecast else event_frame)(list[Any](run)) for kind, run in runs]
    return pandas.concat(frames, ignore_index=True) if frames else pandas.DataFrame()


def forecast_frame(forecasts: list[Forecast]) -> pandas.DataFrame:
    import numpy
    import pandas

    sizes = numpy.array([len(forecast.values) for forecast in forecasts])
    starts, rows = sizes.cumsum() - sizes, int(sizes.sum())
    curves: dict[str, Any] = defaultdict(lambda: numpy.full(rows, numpy.nan))
    for forecast, start in zip(forecasts, starts.tolist(), strict=True):
        own = slice(start, start + len(forecast.values))
        curves["forecast"][own] = forecast.values[:]
        for band in forecast.intervals:
            level = f"{100 * band.level:g}"
            curves["lo" + level][own], curves["hi" + level][own] = band.lower[:], band.upper[:]

    def column(field: str, kind: type = numpy.int64) -> Any:
        return numpy.array([getattr(forecast, field) for forecast in forecasts], kind).repeat(sizes)

    leads = numpy.arange(rows) - starts.repeat(sizes)
    timed = numpy.repeat([forecast.HasField("start_time_ns") for forecast in forecasts], sizes)
    times_ns = column("start_time_ns") + leads * column("step_ns")
    for forecast, start in zip(forecasts, starts.tolist(), strict=True):
        times_ns[start : start + len(forecast.times_ns)] = forecast.times_ns[:]
    times = pandas.to_datetime(times_ns, unit="ns", utc=True)
    labels = {"stream": column("stream", object), "origin": column("origin"), "step": leads + 1}
    return pandas.DataFrame({**labels, "time": times.where(timed), **curves})


def event_frame(events: list[Event]) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(
        {
            "stream": [event.stream for event in events],
            "origin": [event.origin for event in events],
            "time": pandas.to_datetime([event.time_ns for event in events], unit="ns", utc=True),
            "kind": [KINDS.get(event.kind, str(event.kind)) for event in events],
            "ended": [event.ended for event in events],
            "detail": [event.detail for event in events],
        }
    )


KINDS = {
    kind.number: kind.name.removeprefix("KIND_").lower()
    for kind in Event.DESCRIPTOR.enum_types_by_name["Kind"].values
}
