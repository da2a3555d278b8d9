"""The Python client as a package."""

import os
import shutil
import sys

import pytest
from harness import ROOT, output_of, pip, run_takensd


def test_the_messages_are_those_of_the_proto(tmp_path):
    output_of(ROOT / "scripts/generate-python", tmp_path)
    for name in ("takens/v1/takens_pb2.py", "takens/v1/takens_pb2.pyi"):
        kept = (ROOT / "clients/python/src" / name).read_text()
        assert kept == (tmp_path / name).read_text(), "run scripts/generate-python"


def test_its_version_is_the_daemons(takens):
    assert takens.__version__ == run_takensd("--version").stdout.split()[1]


@pytest.mark.parametrize("fragment", ["", "#subdirectory=clients/python"])
def test_it_installs_from_a_git_url(daemon, tmp_path, fragment):
    repository = tmp_path / "repository"
    shutil.copytree(ROOT / "clients/python", repository / "clients/python")
    shutil.copy(ROOT / "pyproject.toml", repository)
    for words in (["init"], ["add", "."], ["commit", "-m", "Copy the client"]):
        output_of("git", "-c", "user.name=test", "-c", "user.email=test@localhost", *words, cwd=repository)

    pip("install", f"git+file://{repository}{fragment}", "--target", tmp_path / "site")
    shutil.rmtree(repository)

    client = f"takens.Client(ingest={daemon.ingest!r}, http={daemon.http!r}, timeout=60)"
    code = f"import takens; print({client}.forecast('a', range(20)).origin)"
    assert output_of(sys.executable, "-c", code, cwd=tmp_path / "site") == "20\n"


def test_users_code_is_type_checked(python_site, tmp_path):
    (tmp_path / "use.py").write_text("""
import time
import takens

async def watch(client: takens.AsyncClient) -> str:
    async for event in await client.events("a"):
        return event.detail
    return ""

with takens.Client() as client:
    client.send("a", 1.5, time.time())
    client.send_many({"a": [1, None], "b": [2.0, 3.0]})
    for forecast in client.forecasts():
        if forecast.state == takens.STATE_READY:
            upper: float = forecast.intervals[0].upper[0]
        print(forecast.detail)  # type: ignore[attr-defined]
    client.send(1, 2)  # type: ignore[arg-type]
""")
    # --strict fails on an ignore that was not needed, so those lines are known to be caught.
    output_of(
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "use.py",
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": python_site},
    )
