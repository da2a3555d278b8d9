from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

Z85_KEY = re.compile(r"[0-9a-zA-Z.\-:+=^!/*?&<>()\[\]{}@%$#]{40}")


@dataclass(frozen=True)
class Curve:
    """Keys for a daemon that has --curve-key. It must list the public half of `secret_key`."""

    secret_key: str = field(repr=False)
    daemon_public_key: str

    def __post_init__(self) -> None:
        for name in ("secret_key", "daemon_public_key"):
            if not Z85_KEY.fullmatch(getattr(self, name)):
                raise ValueError(f"{name} is not 40 Z85 characters; for key files, use Curve.from_files")

    @classmethod
    def from_files(
        cls, secret_key: str | os.PathLike[str], daemon_public_key: str | os.PathLike[str]
    ) -> Curve:
        """Reads the files of `takens keygen`, such as sensor.key and daemon.pub."""
        return cls(read_key(secret_key), read_key(daemon_public_key))


def read_key(path: str | os.PathLike[str]) -> str:
    key = Path(path).read_text("utf-8-sig", errors="replace").strip()
    if not Z85_KEY.fullmatch(key):
        raise ValueError(f"{path} is not a key of 40 Z85 characters: make one with `takens keygen`")
    return key
