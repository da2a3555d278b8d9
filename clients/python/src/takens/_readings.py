"""Turns what users have (numbers, lists, NumPy arrays, pandas series) into values and times.

NumPy and pandas are never imported here: whoever passes their objects has done that.
"""

from __future__ import annotations

import math
import numbers
import operator
import sys
from array import array
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple, SupportsFloat, SupportsIndex

Values = SupportsFloat | None | Iterable[SupportsFloat | None]
Times = datetime | SupportsFloat | Iterable[datetime | SupportsFloat]
TimesNs = SupportsIndex | Iterable[SupportsIndex]


OUT_OF_RANGE = "a time is out of range: times counts seconds, and times_ns nanoseconds"


class Readings(NamedTuple):
    values: array[float]
    times_ns: array[int]  # Rising, or empty for consecutive steps.


class Timeline(NamedTuple):
    times_ns: array[int]  # Rising.
    order: list[int] | None  # Where each of them stood, unless they came in order.


def to_timeline(
    times: Times | None, times_ns: TimesNs | None, zone_required: bool = False
) -> Timeline | None:
    if times is None and times_ns is None:
        return None
    if times is not None and times_ns is not None:
        raise ValueError("give times or times_ns, not both")
    stamps = to_integers(times_ns if times is None else to_nanoseconds(times, zone_required))
    if not goes_back(stamps):
        return Timeline(stamps, None)
    order = sorted(range(len(stamps)), key=stamps.__getitem__)
    return Timeline(array("q", map(stamps.__getitem__, order)), order)


def to_readings(values: Values, timeline: Timeline | None, zone_required: bool = False) -> Readings:
    """Without a timeline, a series has its own."""
    if timeline is None and type(values) is not float and is_a(values, "pandas", "Series"):
        timeline = to_timeline(times_of_index(values), None, zone_required)
    floats = to_floats(values)
    if timeline is None:
        return Readings(floats, array("q"))
    stamps, order = timeline
    if len(stamps) != len(floats):
        raise ValueError(f"give one time for each value, not {len(stamps)} for {len(floats)}")
    return Readings(array("d", map(floats.__getitem__, order)) if order else floats, stamps)


def goes_back(stamps: array[int]) -> bool:
    if len(stamps) > 100 and (numpy := sys.modules.get("numpy")):
        view = numpy.asarray(stamps)
        return bool((view[:-1] > view[1:]).any())
    return any(map(operator.gt, stamps, stamps[1:]))


def is_a(thing: object, module: str, *classes: str) -> bool:
    loaded = sys.modules.get(module)
    return loaded is not None and isinstance(thing, tuple([getattr(loaded, name) for name in classes]))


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


def plain_array(things: Any, kinds: str) -> Any:
    """The flat, unmasked NumPy array of one of these kinds that `things` is or holds, or else None."""
    if not hasattr(things, "dtype") or not is_a(things.dtype, "numpy", "dtype"):
        return None
    if is_a(things, "pandas", "Series", "Index"):
        things = things.to_numpy()
    plain = type(things) is sys.modules["numpy"].ndarray and things.ndim == 1
    return things if plain and things.dtype.kind in kinds else None


def to_integers(times_ns: Any) -> array[int]:
    if (plain := plain_array(times_ns, "i")) is not None:
        return array("q", plain.astype("q", copy=False).tobytes())
    items = [times_ns] if type(times_ns) is int else to_list(times_ns)
    try:
        return array("q", items)
    except OverflowError:
        raise ValueError(OUT_OF_RANGE) from None
    except TypeError:
        raise TypeError("times_ns takes whole nanoseconds; for seconds or dates, use times") from None


def to_floats(values: Values) -> array[float]:
    if isinstance(values, (float, int)):
        return array("d", [values])
    if (plain := plain_array(values, "fiub")) is not None:
        return array("d", plain.astype("d", copy=False).tobytes())
    if kind_of(values) in ("M", "m", "c"):
        raise TypeError("values must be real numbers, not times or complex numbers")
    items = to_list(values)
    try:
        return array("d", items)
    except TypeError:
        return array("d", map(to_float, items))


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


def to_nanoseconds(times: Any, zone_required: bool) -> Any:
    """An integer, a list or an array."""
    if isinstance(times, (float, int, datetime)):
        return time_to_nanoseconds(times, zone_required)
    if (seconds := plain_array(times, "fiu")) is not None:
        microseconds = (seconds.astype("d") * 1e6).round()
        if (abs(microseconds) < 9.2e15).all():  # Otherwise the fault is named below.
            return microseconds.astype("q") * 1000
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
    return exact.astype("int64")


def time_to_nanoseconds(time: Any, zone_required: bool) -> int:
    if isinstance(time, (float, int)) and math.isfinite(time):
        return round(time * 1e6) * 1000  # A double holds a present-day time to a quarter of a microsecond.
    if kind_of(time) == "M":
        return int(to_nanoseconds(time, zone_required))
    if not isinstance(time, datetime | numbers.Real):
        raise TypeError(f"a time must be a datetime or Unix seconds, not {time!r}")
    if time != time or time in (math.inf, -math.inf):
        raise ValueError(f"a time is missing ({time})")
    if is_a(time, "pandas", "Timestamp"):
        check_zone(time.tzinfo, zone_required)  # type: ignore[union-attr]
        return int(time.value)  # type: ignore[union-attr]
    return time_to_nanoseconds(time.timestamp() if isinstance(time, datetime) else float(time), zone_required)


def check_zone(zone: object, required: bool) -> None:
    if required and zone is None:
        raise ValueError(
            "these times name no zone, and a backfill must line up with the live readings: "
            "use tz_localize('UTC') or the zone in which they were recorded"
        )
