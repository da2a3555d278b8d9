"""Turns what users have (numbers, lists, NumPy arrays, pandas series) into values and times.

NumPy and pandas are never imported here: whoever passes their objects has done that.
"""

import math
import numbers
import operator
import sys
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, SupportsFloat, SupportsIndex

Values = SupportsFloat | None | Iterable[SupportsFloat | None]
Times = datetime | SupportsFloat | Iterable[datetime | SupportsFloat]
TimesNs = SupportsIndex | Iterable[SupportsIndex]


@dataclass
class Readings:
    values: list[float]
    times_ns: list[int]  # Rising, or empty for consecutive steps.


def to_readings(
    values: Values, times: Times | None, times_ns: TimesNs | None, zone_required: bool = False
) -> Readings:
    if times is not None and times_ns is not None:
        raise ValueError("give times or times_ns, not both")
    if times is None and times_ns is None and is_a(values, "pandas", "Series"):
        times = times_of_index(values)
    floats = to_floats(values)
    if times is None and times_ns is None:
        return Readings(floats, [])

    stamps = to_list(times_ns) if times is None else to_nanoseconds(times, zone_required)
    if len(stamps) != len(floats):
        raise ValueError(f"give one time for each value, not {len(stamps)} for {len(floats)}")
    try:
        stamps = array("q", stamps).tolist()
    except OverflowError:
        raise ValueError("a time is out of range: times counts seconds, and times_ns nanoseconds") from None
    except TypeError:
        raise TypeError("times_ns takes whole nanoseconds; for seconds or dates, use times") from None
    if any(map(operator.gt, stamps, stamps[1:])):
        order = sorted(range(len(stamps)), key=stamps.__getitem__)
        return Readings([floats[i] for i in order], [stamps[i] for i in order])
    return Readings(floats, stamps)


def is_a(thing: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(thing, tuple(getattr(loaded, name) for name in classes))


def to_list(things: Any) -> list[Any]:
    if isinstance(things, str | bytes | dict | set) or getattr(things, "ndim", 1) > 1:
        shape = f" of shape {things.shape}" if hasattr(things, "shape") else ""
        raise TypeError(
            f"expected a number or a sequence, not {type(things).__name__}{shape}; "
            "for several streams, use send_many"
        )
    if hasattr(things, "tolist"):
        things = things.tolist()
    return list(things) if isinstance(things, Iterable) else [things]


def to_floats(values: Values) -> list[float]:
    if kind_of(values) in ("M", "m", "c"):
        raise TypeError("values must be real numbers, not times or complex numbers")
    items = to_list(values)
    try:
        return array("d", items).tolist()
    except TypeError:
        return [to_float(item) for item in items]


def to_float(item: Any) -> float:
    if item is None or type(item).__name__ == "NAType":
        return math.nan
    if not isinstance(item, SupportsFloat):
        raise TypeError(f"a value must be a number, or None for no reading, not {item!r}")
    return float(item)


def kind_of(things: object) -> str:
    """NumPy's letter for the type of an array's items."""
    return str(getattr(getattr(things, "dtype", None), "kind", ""))


def times_of_index(series: Any) -> Any:
    """None for an index that merely counts."""
    index = series.index
    if is_a(index, "pandas", "PeriodIndex"):
        return index.to_timestamp()
    if index.inferred_type in ("datetime64", "datetime"):
        return index
    if index.empty or (kind_of(index) in ("i", "u") and (index[1:] - index[:-1] == 1).all()):
        return None
    raise ValueError(
        "the series' index is neither times nor consecutive steps: convert it with pandas.to_datetime, "
        "give times, or send series.to_numpy()"
    )


def to_nanoseconds(times: Any, zone_required: bool) -> list[int]:
    if kind_of(times) == "m":
        raise TypeError("times must be dates or Unix seconds, not durations")
    if kind_of(times) != "M":
        return [time_to_nanoseconds(time, zone_required) for time in to_list(times)]
    if is_a(times, "pandas", "Series", "Index"):
        times = sys.modules["pandas"].DatetimeIndex(times)
        check_zone(times.tz, zone_required)
        times = (times.tz_convert(None) if times.tz else times).to_numpy()
    exact = times.astype("datetime64[ns]")
    # NaT equals nothing, and a date beyond 2262 has wrapped around.
    if (exact.astype(times.dtype) != times).any():
        raise ValueError("a time is missing (NaT) or out of range")
    return to_list(exact.astype("int64"))


def time_to_nanoseconds(time: Any, zone_required: bool) -> int:
    if kind_of(time) == "M":
        return to_nanoseconds(time, zone_required)[0]
    if not isinstance(time, datetime | numbers.Real):
        raise TypeError(f"a time must be a datetime or Unix seconds, not {time!r}")
    if time != time or time in (math.inf, -math.inf):
        raise ValueError(f"a time is missing ({time})")
    if is_a(time, "pandas", "Timestamp"):
        check_zone(time.tzinfo, zone_required)  # type: ignore[union-attr]
        return int(time.value)  # type: ignore[union-attr]
    # A double holds a present-day time to a quarter of a microsecond.
    return round((time.timestamp() if isinstance(time, datetime) else float(time)) * 1e6) * 1000


def check_zone(zone: object, required: bool) -> None:
    if required and zone is None:
        raise ValueError(
            "these times name no zone, and a backfill must line up with the live readings: "
            "use tz_localize('UTC') or the zone in which they were recorded"
        )
