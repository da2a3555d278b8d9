"""The manual's listings, run from an installed prefix and outside the checkout."""

import math
import re
from datetime import datetime, timedelta

import pytest
from harness import ROOT, wait_until
from harness.manual import Reader, listings


@pytest.fixture
def reader(tmp_path, prefix, python_site):
    reader = Reader(tmp_path, prefix, python_site)
    yield reader
    reader.close()


@pytest.fixture
def tank_csv(reader):
    ((_, script),) = listings("getting-started.md", "Try a recording")
    reader.run(script.split("\n\n")[0])


def test_getting_started(reader):
    reader.follow("getting-started.md", "Try a recording")
    # The tank's uniform noise alone makes an error of 0.25.
    assert 0.23 < float(reader.sees(r"^ *all +([\d.]+) .* \+\d+%")[1]) < 0.28
    reader.follow("getting-started.md", "Run the daemon")
    reader.sees(r"^tank +(ready|warming up 99%) +2,016 ")
    reader.sees(r'^\{.*"stream":"tank","origin":"2017"')


def test_a_pyzmq_sensor(reader):
    reader.follow("recipes.md", "A pyzmq sensor")
    assert 60 < float(reader.sees(r'"stream":"boiler".*"step_ns".*"values":\[([\d.]+)')[1]) < 80
    reader.sees(r"^boiler +(warming up|ready)")


def test_backfill_and_go_live(takens, reader, tank_csv):
    reader.follow("recipes.md", "Backfill from CSV and go live")
    reader.sees("2,016 kept, 0 discarded")
    client = takens.Client(http=reader.http)
    wait_until(lambda: client.status("tank").last_value == 60.5)
    forecast = client.latest("tank", wait_for_training=60)
    assert forecast.state == takens.STATE_READY
    assert forecast.values[-1] == pytest.approx(80.5, abs=1.5)  # The top of the daily cycle.


def test_an_alarm_before_a_tank_overflows(reader):
    reader.follow("recipes.md", "An alarm before a tank overflows")
    foretold = reader.sees(r"^plant/tank1/level will pass 95 at about (.*) UTC")
    passed = reader.sees(r"^It passed 95 at (.*) UTC")
    assert foretold.start() < passed.start()
    assert abs(datetime.fromisoformat(foretold[1]) - datetime.fromisoformat(passed[1])) <= timedelta(hours=1)


def test_the_python_page(reader, tank_csv):
    reader.follow("python.md", "Forecast a sensor")
    reader.follow("python.md", "Follow a live sensor")
    reader.run("takensd & python3 forecast.py; python3 follow.py; python3 follow_async.py")
    reader.sees(r"forecast +lo80 .* hi95\ntime.*\n\S+ \S+\+00:00 +(59|60|61)\.")
    reader.sees(r"^210 ")
    reader.sees(r"^plant/b 30$")


def test_an_outside_project_finds_the_cpp_client(reader):
    reader.run("takensd &")
    reader.sees("ready: ")
    reader.follow("cpp.md", "A whole program")
    assert abs(float(reader.sees(r"^After step 200 comes (\S+)")[1]) - math.sin(40)) < 0.3
    reader.sees("The daemon has 1 streams")


def test_links_lead_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for path, anchor in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
