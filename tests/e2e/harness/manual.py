"""Runs the manual's listings as they are written, but on addresses of the test's own."""

import contextlib
import os
import re
import signal
import socket
import subprocess
import sys

from .programs import ROOT, TIMEOUT, wait_until

DAEMON_FLAGS = "--ingest {ingest} --publish {publish} --http {http} --state-dir {folder}/state"
PROGRAMS = {
    "takensd": 'exec {prefix}/bin/takensd "$@" ' + DAEMON_FLAGS,
    "takens": """case $1 in
  send | forget) set -- "$@" --to {ingest} --http {http} --wait 60s ;;
  watch) set -- "$@" --from {publish} --wait 60s ;;
  status) set -- "$@" --http {http} ;;
esac
exec {prefix}/bin/takens "$@"
""",
    "python3": 'PYTHONPATH={python_site} exec {python} "$@"',
}


def listings(page, heading):
    """The (language, text) of each listing under a heading."""
    text = (ROOT / "docs" / page).read_text()
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```$", section, re.MULTILINE | re.DOTALL)


def free_address():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{unused.getsockname()[1]}"


class Reader:
    """Someone at a shell in `folder`, with the product installed."""

    def __init__(self, folder, prefix, python_site):
        self.folder = folder
        self.ingest, self.publish, self.http = f"ipc://{folder}/in", f"ipc://{folder}/out", free_address()
        addresses = f"ingest={self.ingest!r}, publish={self.publish!r}, http={self.http!r}, timeout={TIMEOUT}"
        self._changes = {
            "Client()": f"Client({addresses})",
            "127.0.0.1:5556": free_address(),
            "Sender sender;": f'Sender sender("{self.ingest}");',
            "= print})": f'= print}}, "{self.publish}")',
            "Api()": f'Api("{self.http}")',
        }
        (folder / "bin").mkdir()
        for name, text in PROGRAMS.items():
            script = text.format(**vars(self), prefix=prefix, python_site=python_site, python=sys.executable)
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        self._env = os.environ | {"PATH": f"{folder}/bin:{os.environ['PATH']}", "CMAKE_PREFIX_PATH": prefix}
        self._shells = []
        self._output = folder / "output.txt"

    def follow(self, page, heading):
        """Saves the listings that start with a file's name, and runs the shell's."""
        for language, text in listings(page, heading):
            for written, ours in self._changes.items():
                text = text.replace(written, ours)
            if name := re.match(r"(?:#|//) (\S+\.\w+)\n", text):
                (self.folder / name[1]).write_text(text)
            else:
                assert language == "sh", f"a listing under {heading!r} would not be run"
                self.run(text)

    def run(self, script):
        """What it leaves in the background goes on until `close`."""
        with self._output.open("a") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            command = ["bash", "-e", "-o", "pipefail", "-c", script]
            shell = subprocess.Popen(
                command, cwd=self.folder, env=self._env, start_new_session=True, **streams
            )
        self._shells.append(shell)
        assert shell.wait(4 * TIMEOUT) == 0, self.output

    @property
    def output(self):
        return self._output.read_text()

    def sees(self, pattern):
        return wait_until(lambda: re.search(pattern, self.output, re.MULTILINE), f"{pattern!r} in the output")

    def close(self):
        for shell in self._shells:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        print(self.output)
