from __future__ import annotations

from ._readings import Times, TimesNs, Values
from ._session import Columns, Session
from ._steps import run
from ._subscription import Subscription
from .v1.takens_pb2 import BackfillReport, Event, Forecast, StreamList, StreamStatus


class Client(Session):
    """Talks to one takensd, from one thread at a time."""

    def send(
        self, stream: str, values: Values, times: Times | None = None, *, times_ns: TimesNs | None = None
    ) -> None:
        """Sends a number, a sequence, a NumPy array or a pandas series. None and NaN are missing readings.

        `times` are datetimes or Unix seconds, and a series' own by default. Without times, the values are
        consecutive steps. Blocks only while the daemon is behind.
        """
        run(self._send(stream, values, times, times_ns))

    def send_many(
        self, columns: Columns, times: Times | None = None, *, times_ns: TimesNs | None = None
    ) -> None:
        """Sends a dict of values by stream, or a data frame's columns, in as few messages as will do."""
        run(self._send_many(columns, times, times_ns))

    def backfill(
        self,
        stream: str,
        values: Values,
        times: Times | None = None,
        *,
        times_ns: TimesNs | None = None,
        wait: bool = True,
    ) -> BackfillReport:
        """Puts old readings beneath a stream, raising no events, and reports how many were kept.

        With `wait=False` it needs no API, and the report has only its id.
        """
        return run(self._backfill(stream, values, times, times_ns, wait))

    def forget(self, stream: str) -> None:
        """Drops a stream's history and models."""
        run(self._sender.forget(stream))

    def forecast(
        self,
        stream: str,
        values: Values,
        times: Times | None = None,
        *,
        times_ns: TimesNs | None = None,
        wait_for_training: float = 60,
    ) -> Forecast:
        """Sends readings, and returns the forecast of the models that have been trained on them."""
        self.send(stream, values, times, times_ns=times_ns)
        return self.latest(stream, wait_for_training=wait_for_training)

    def latest(self, stream: str, *, wait_for_training: float = 0) -> Forecast:
        """The present forecast, which follows all that this client has sent.

        A refit that is under way may take `wait_for_training` seconds to finish first.
        """
        return run(self._latest(stream, wait_for_training))

    def status(self, stream: str) -> StreamStatus:
        """A stream's state, accuracy and counters, after all that this client has sent."""
        return run(self._status(stream))

    def streams(self) -> StreamList:
        """The daemon's status, and every stream's."""
        return run(self._streams())

    def forecasts(self, *streams: str, prefix: str | None = None) -> Subscription[Forecast]:
        """Subscribes to the streams named and those that start with `prefix`, or else to all."""
        return Subscription(run(self._subscribe([Forecast], streams, prefix)))

    def events(self, *streams: str, prefix: str | None = None) -> Subscription[Event]:
        """Like `forecasts`, for alarms and other events."""
        return Subscription(run(self._subscribe([Event], streams, prefix)))

    def messages(self, *streams: str, prefix: str | None = None) -> Subscription[Forecast | Event]:
        """Like `forecasts`, for both kinds in their order."""
        return Subscription(run(self._subscribe([Forecast, Event], streams, prefix)))

    def close(self, timeout: float | None = None) -> None:
        """Ends the subscriptions, and returns once the daemon has taken all that was sent."""
        run(self._close(timeout))

    def __enter__(self) -> Client:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        run(self._exit(failure is not None))
