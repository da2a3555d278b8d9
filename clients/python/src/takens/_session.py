import logging
import weakref
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, Protocol

from ._api import Api
from ._deadline import Deadline
from ._errors import Error, RefusedError, UnknownStreamError
from ._keys import Curve
from ._readings import Times, TimesNs, Values, is_a, times_of_index, to_readings, to_timeline
from ._receiver import Receiver, topics
from ._sender import Sender, check_stream_name, random_id
from ._steps import Steps, run
from .v1.takens_pb2 import BackfillReport, Forecast, StreamList, StreamStatus

BACKLOG_SECONDS = 60


class Columns(Protocol):
    """Values by stream, as in a dict or a data frame."""

    def items(self) -> Iterable[tuple[Any, Values]]: ...


class Session:
    """All that a client does, as steps for Client and AsyncClient to run."""

    def __init__(
        self,
        host: str | None = None,
        *,
        ingest: str | None = None,
        publish: str | None = None,
        http: str | None = None,
        curve: Curve | None = None,
        token: str | None = None,
        timeout: float = 3.0,
    ) -> None:
        """Connects to nothing yet: each of the daemon's three addresses is tried on first use.

        host: The daemon's machine, if it has the usual ports. By default, this one.
        ingest, publish: Endpoints such as tcp://HOST:PORT or ipc://PATH.
        http: HOST:PORT or a URL.
        curve, token: For a daemon with --curve-key or --http-token-file.
        timeout: The seconds that the daemon may take to answer.
        """
        self._addresses = {"ingest": ingest, "publish": publish, "http": http}
        # Beside one address that was given, the usual others may well be another daemon's.
        if host or not any(self._addresses.values()):
            usual = usual_addresses(host or "127.0.0.1")
            self._addresses = {name: given or usual[name] for name, given in self._addresses.items()}
        self._curve = curve
        self._token = token
        self._timeout = timeout
        self._receivers: weakref.WeakSet[Receiver[Any]] = weakref.WeakSet()
        self._opened_sender: Sender | None = None

    def _address(self, name: str) -> str:
        if address := self._addresses[name]:
            return address
        raise ValueError(f"this call needs the daemon's {name} address: give the client {name}= or host=")

    @property
    def _sender(self) -> Sender:
        if not self._opened_sender:
            self._opened_sender = Sender(self._address("ingest"), self._curve, self._timeout)
            # Like a file, a client that was never closed still delivers.
            weakref.finalize(self, close_quietly, self._opened_sender)
        return self._opened_sender

    @cached_property
    def _api(self) -> Api:
        return Api(self._address("http"), self._token, self._timeout)

    def _send(self, stream: str, values: Values, times: Times | None, ns: TimesNs | None) -> Steps[None]:
        check_stream_name(stream)
        return self._sender.send({stream: to_readings(values, to_timeline(times, ns))})

    def _send_many(self, columns: Columns, times: Times | None, ns: TimesNs | None) -> Steps[None]:
        if times is None and ns is None and is_a(columns, "pandas", "DataFrame"):
            times = times_of_index(columns)
        timeline = to_timeline(times, ns)
        pairs = [(stream, to_readings(values, timeline)) for stream, values in columns.items()]
        if len(readings := dict(pairs)) < len(pairs):
            raise ValueError("two columns have the same name")
        return self._sender.send(readings)

    def _backfill(
        self, stream: str, values: Values, times: Times | None, ns: TimesNs | None, wait: bool
    ) -> Steps[BackfillReport]:
        readings = to_readings(values, to_timeline(times, ns, zone_required=True), zone_required=True)
        report = BackfillReport(id=random_id())
        if wait:
            yield from self._ask(stream)  # Without the API, fail before anything is sent.
        yield from self._sender.backfill(stream, readings, report.id)
        if not wait or not readings.values:
            return report
        latest = (yield from self._status(stream)).backfill
        if latest.id != report.id:
            raise Error(
                f"takensd has no report of this backfill of {stream!r}: "
                "another has replaced it, or it has restarted"
            )
        if latest.refusal:
            raise RefusedError(f"takensd refused the backfill of {stream!r}: {latest.refusal}")
        return latest

    def _ask(self, stream: str) -> Steps[StreamStatus | None]:
        check_stream_name(stream)
        status: StreamStatus | None = yield lambda: self._api.stream(stream)
        return status

    def _streams(self) -> Steps[StreamList]:
        listing: StreamList = yield self._api.streams
        return listing

    def _status(self, stream: str) -> Steps[StreamStatus]:
        sender = self._opened_sender
        if sender and stream in sender.receipts:
            status = yield from self._await_receipt(stream, sender)
        else:
            status = yield from self._ask(stream)
        if status:
            return status
        raise UnknownStreamError(f"takensd has no stream {stream!r}")

    def _await_receipt(self, stream: str, sender: Sender) -> Steps[StreamStatus | None]:
        receipt, shown = sender.receipts[stream], 0
        patience, limit = Deadline(self._timeout), Deadline(self._timeout + BACKLOG_SECONDS)
        pauses = growing_pauses()
        while limit.left:
            # The daemon is asked first, so that work that ends between the two questions is not missed.
            overdue = not patience.left
            idle = overdue and not (yield from self._streams()).daemon.counters["queued_inputs"]
            status = yield from self._ask(stream)
            if not status and stream in sender.forgotten:  # A reset makes no stream, and so no receipt.
                return None
            before, shown = shown, status.receipt if status else 0
            # Another sender's receipt may have replaced ours, which only an idle daemon confirms.
            applied = shown >= receipt if sender.issued(shown) else shown != 0 and idle
            if applied:
                if sender.receipts.get(stream) == receipt:
                    del sender.receipts[stream]
                return status
            sender.check_connection(stream)
            if stream not in sender.receipts:
                return (yield from self._ask(stream))
            advancing = shown != before and sender.issued(shown)
            if idle and not advancing:
                sender.receipts.pop(stream, None)
                raise RefusedError(
                    f"takensd did not take the samples of {stream!r} within {self._timeout:g} s: "
                    "see its --max-streams, --topic and --exclude settings"
                )
            if overdue or advancing:
                patience = Deadline(self._timeout)
            yield next(pauses)
        raise TimeoutError(f"takensd is too far behind to have applied the samples of {stream!r}")

    def _latest(self, stream: str, training_seconds: float) -> Steps[Forecast]:
        status = yield from self._status(stream)
        deadline, pauses = Deadline(training_seconds), growing_pauses()
        while status.training and deadline.left:
            yield min(next(pauses), deadline.left)
            status = yield from self._status(stream)
        if not status.HasField("forecast"):
            raise UnknownStreamError(f"takensd has no forecast of {stream!r} yet: {status.reason}")
        return status.forecast

    def _subscribe(
        self, kinds: Collection[type], streams: Collection[str], prefix: str | None
    ) -> Steps[Receiver[Any]]:
        prefixes = topics(kinds, streams, prefix)
        receiver: Receiver[Any] = Receiver(self._address("publish"))
        yield from receiver.connect(self._curve, self._timeout, prefixes)
        self._receivers.add(receiver)
        return receiver

    def _close(self, timeout: float | None) -> Steps[None]:
        for receiver in list(self._receivers):
            receiver.close()
        if self._opened_sender:
            yield from self._opened_sender.close(timeout)

    def _exit(self, failing: bool) -> Steps[None]:
        """An exception on its way out, such as Ctrl-C, is neither replaced nor held up for long."""
        try:
            yield from self._close(self._timeout if failing else None)
        except Error as error:
            if not failing:
                raise
            logging.getLogger("takens").warning("%s", error)


def usual_addresses(host: str) -> dict[str, str]:
    if host.count(":") == 1 or "/" in host:
        raise ValueError(f"{host!r} is not a host's name: for other ports, give ingest=, publish= and http=")
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    return {"ingest": f"tcp://{host}:7570", "publish": f"tcp://{host}:7571", "http": f"{host}:7572"}


def growing_pauses() -> Iterator[float]:
    pause = 0.001
    while True:
        yield pause
        pause = min(2 * pause, 0.1)


def close_quietly(sender: Sender) -> None:
    try:
        run(sender.close(BACKLOG_SECONDS))
    except Error as error:
        logging.getLogger("takens").warning("%s", error)
