"""The client of takensd, which forecasts sensor streams.

    with takens.Client() as client:
        forecast = client.forecast("tank", levels)
    print(takens.to_frame(forecast))

Forecasts, events and statuses are the protobuf messages of takens.proto.
"""

from ._async_client import AsyncClient
from ._async_subscription import AsyncSubscription
from ._client import Client
from ._errors import ConnectionLostError, Error, NoDaemonError, RefusedError, UnknownStreamError
from ._frames import to_datetime, to_frame
from ._keys import Curve
from ._subscription import Subscription
from .v1.takens_pb2 import (
    STATE_READY,
    STATE_STALE,
    STATE_WARMING_UP,
    Alarm,
    BackfillReport,
    Event,
    Forecast,
    Interval,
    StreamList,
    StreamStatus,
)

__version__ = "0.2.0"

__all__ = [
    "STATE_READY",
    "STATE_STALE",
    "STATE_WARMING_UP",
    "Alarm",
    "AsyncClient",
    "AsyncSubscription",
    "BackfillReport",
    "Client",
    "ConnectionLostError",
    "Curve",
    "Error",
    "Event",
    "Forecast",
    "Interval",
    "NoDaemonError",
    "RefusedError",
    "StreamList",
    "StreamStatus",
    "Subscription",
    "UnknownStreamError",
    "to_datetime",
    "to_frame",
]
