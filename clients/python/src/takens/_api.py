import http.client
import json
from contextlib import closing
from urllib.parse import quote, urlsplit

from google.protobuf.message import DecodeError, Message

from ._errors import Error, NoDaemonError, RefusedError
from .v1.takens_pb2 import StreamList, StreamStatus

ANSWER_SECONDS = 60


class Api:
    """Asks the HTTP API, directly: no proxy or redirect ever sees the token."""

    def __init__(self, address: str, token: str | None, timeout: float) -> None:
        self._url = (address if "://" in address else "http://" + address).rstrip("/")
        self._parts = urlsplit(self._url)
        if self._parts.scheme not in ("http", "https") or not self._parts.hostname:
            raise ValueError(f"{address!r} is not an address such as HOST:PORT or https://HOST")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._timeout = timeout

    def streams(self) -> StreamList:
        listing = StreamList()
        if not self._get("/api/v1/streams", listing) or not listing.HasField("daemon"):
            raise self._stranger()
        return listing

    def stream(self, name: str) -> StreamStatus | None:
        status = StreamStatus()
        if not self._get("/api/v1/streams/" + quote(name, safe=""), status):
            return None
        if status.stream != name:
            raise self._stranger()
        return status

    def _get(self, path: str, answer: Message) -> bool:
        """False for the API's own 404."""
        code, body = self._request(path + "?format=protobuf")
        if code == 401:
            problem = "refused the token" if self._headers else "needs a token"
            raise RefusedError(f"takensd at {self._url} {problem}")
        try:
            if code == 200:
                answer.ParseFromString(body)
                return True
            error = json.loads(body)["error"]
        except (DecodeError, ValueError, KeyError, TypeError):
            raise self._stranger(f" (status {code})") from None
        if code != 404:
            raise (RefusedError if code == 403 else Error)(f"{self._url} answered {code}: {error}")
        return False

    def _request(self, path: str) -> tuple[int, bytes]:
        kind = http.client.HTTPSConnection if self._parts.scheme == "https" else http.client.HTTPConnection
        try:
            with closing(kind(self._parts.netloc, timeout=self._timeout)) as connection:
                connection.connect()
                connection.sock.settimeout(ANSWER_SECONDS)
                connection.request("GET", self._parts.path + path, headers=self._headers)
                response = connection.getresponse()
                return response.status, response.read()
        except ConnectionRefusedError:
            raise NoDaemonError(f"no takensd is listening at {self._url}; is it running?") from None
        except OSError as error:
            raise NoDaemonError(f"cannot ask {self._url}: {error}") from None
        except http.client.HTTPException:
            raise self._stranger() from None

    def _stranger(self, detail: str = "") -> Error:
        return Error(f"{self._url} is not the API of a takensd{detail}")
