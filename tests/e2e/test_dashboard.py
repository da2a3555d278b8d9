"""The dashboard in a browser, and its routes, against the real daemon."""

import json
import math
import re
import subprocess
import urllib.parse

import pytest
from harness import BUILD, batch, lorenz, pb, running_takens, sine, wait_until
from harness.browser import card, pixels
from playwright.sync_api import expect

TIMELINE = "History and forecast"
START_NS = 1_700_000_000 * 10**9


def ask(daemon, route, **query):
    code, body = daemon.request(f"/api/v1/{route}?{urllib.parse.urlencode(query)}")
    assert code == 200, body
    return json.loads(body)


def test_history_has_the_latest_readings_with_their_gaps(daemon):
    values = sine(100)
    values[97] = math.nan
    daemon.send("a b+c&d", values, [START_NS + i * 10**9 for i in range(100)])
    daemon.wait_for_samples("a b+c&d", 100)

    answer = ask(daemon, "history", stream="a b+c&d", steps=4)
    assert answer["history"] == {
        "last_step": 100,
        "last_time_ms": START_NS // 10**6 + 99_000,
        "step_ms": 1000,
        "times_ms": [],
        "values": [values[96], None, values[98], values[99]],
    }
    assert answer["status"]["forecast"]["origin"] == "100"
    assert len(ask(daemon, "history", stream="a b+c&d")["history"]["values"]) == 100


def test_a_counters_history_is_of_its_readings(start_daemon):
    daemon = start_daemon("--model", "ridge", "--counter")
    readings = [5000 + 3 * i + i % 2 for i in range(80)]
    daemon.send("meter", readings)
    daemon.wait_for_samples("meter", 80)
    assert ask(daemon, "history", stream="meter", steps=50)["history"]["values"] == readings[-50:]


@pytest.mark.parametrize("route", ["history", "attractor"])
def test_a_bad_query_is_refused(daemon, route):
    daemon.send("a", [1])
    daemon.wait_for("a")
    codes = {"": 400, "stream=%zz": 400, "stream=b": 404, "stream=%ff": 404, "streams=b&stream=a": 200}
    if route == "history":
        codes |= {f"stream=a&steps={steps}": 400 for steps in ("0", "-1", "16385", "many")}
    assert {query: daemon.request(f"/api/v1/{route}?{query}")[0] for query in codes} == codes


def test_with_no_streams_it_shows_a_command_that_sends_one(daemon, page):
    page.goto(f"http://{daemon.http}/")
    command = page.locator("pre").first.inner_text()
    assert command.endswith(f"takens send - --stream sine --to {daemon.ingest}")
    path = {"PATH": f"{BUILD / 'bin'}:/usr/bin:/bin"}
    assert subprocess.run(command, shell=True, env=path).returncode == 0
    expect(page.get_by_role("heading", name="sine")).to_be_visible()
    expect(page.get_by_text("No streams yet")).to_be_hidden()


def test_a_stream_is_charted_live_in_both_themes(start_daemon, page):
    daemon = start_daemon("--model", "ridge", "--lockstep", "--alarm-above", 25)
    values = lorenz(1500)
    daemon.send("rotor", values[:1400])
    daemon.wait_for("rotor", lambda status: status.origin == 1400)
    page.goto(f"http://{daemon.http}/")

    expect(page.get_by_text("Alarm above 25 is clear")).to_be_visible()
    accuracy = daemon.status("rotor").accuracy
    skill = 1 - sum(accuracy.error) / sum(accuracy.naive_error)
    shown = f"{'+' if skill > -0.01 else '−'}{int(abs(100 * skill))}%"
    expect(page.locator("#list a")).to_have_text(f"rotor{shown}readyalarm clear")
    expect(card(page, "Models' weights")).to_contain_text(re.compile(r"80% band\d+%.*ridge\d+%"))
    for title, colour in [
        (TIMELINE, "reading"),
        (TIMELINE, "forecast"),
        (TIMELINE, "bad"),
        ("Error by lead", "naive"),
        ("Attractor", "forecast"),
    ]:
        wait_until(lambda: pixels(page, title, colour) > 200, f"{colour} in {title}")  # noqa: B023
    assert pixels(page, TIMELINE, "earlier") == 0

    page.mouse.move(600, 400)
    page.mouse.down()
    page.mouse.move(900, 400, steps=3)
    page.mouse.up()
    ticks = card(page, TIMELINE).locator(".dygraph-axis-label-x")
    zoomed = ticks.all_inner_texts()
    daemon.send("rotor", values[1400:1440])
    expect(page.locator(".tiles")).to_contain_text("1,440 steps")
    assert ticks.all_inner_texts() == zoomed
    page.mouse.dblclick(900, 400)
    wait_until(lambda: pixels(page, TIMELINE, "earlier") > 100, "the earlier forecast")

    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 20, 27)")
    wait_until(lambda: pixels(page, TIMELINE, "reading") > 200, "the readings in the dark theme's colour")

    daemon.send("rotor", [26, 27, 28, 29, 30, 31, 32, 33])
    expect(page.get_by_text("Alarm above 25 is firing")).to_be_visible()
    expect(page.locator("#summary")).to_contain_text("1 alarm firing")
    expect(card(page, "Events").locator("th.bad").first).to_have_text("alarm")

    daemon.stop()
    expect(page.get_by_role("alert")).to_contain_text("No answer from the daemon")


def test_ten_thousand_streams_are_searched_and_scrolled_with_few_rows(start_daemon, page):
    daemon = start_daemon("--no-state")
    streams = [pb.Samples(stream=f"site{i // 100:02}/sensor{i % 100:02}", values=[i]) for i in range(10_000)]
    daemon.send_frames(pb.SampleBatch(streams=streams).SerializeToString())
    daemon.wait_for("site99/sensor99")
    page.goto(f"http://{daemon.http}/")

    expect(page.locator("#matches")).to_have_text("10,000 streams")
    assert 10 < page.locator("#list a").count() < 40
    page.locator("#list").evaluate("(list) => list.scrollTo(0, list.scrollHeight)")
    expect(page.locator("#list a").last).to_contain_text("site99/sensor99")

    page.get_by_label("Search streams").fill("SENSOR07 site4")
    expect(page.locator("#matches")).to_have_text("10 of 10,000 streams")
    page.get_by_role("link", name="site42/sensor07").click()
    expect(page.locator(".tiles")).to_contain_text("Latest reading4207")
    page.get_by_label("Show").select_option("Stale")
    expect(page.locator("#matches")).to_have_text("0 of 10,000 streams")


def test_any_name_stays_text_and_can_be_opened(daemon, page):
    names = [
        "<img src=x onerror=alert(1)>",
        "</script>\"'&amp;",
        "..",
        "a#b?c=%2F +",
        "Küche/温度",
        "a\u202eb\n",
    ]
    for number, name in enumerate(names):
        daemon.send_frames(batch(name, [100 + number] * 20))
    daemon.wait_for(names[-1])
    page.goto(f"http://{daemon.http}/")
    for number, name in enumerate(names):
        shown = name.replace("\u202e", "\\u{202e}").replace("\n", "\\u{a}")
        page.locator("#list").get_by_text(shown, exact=True).click()
        expect(page.locator("#stream h1")).to_have_text(shown)
        expect(page.locator(".tiles")).to_contain_text(f"Latest reading{100 + number}")
    page.reload()
    expect(page.locator("#stream h1")).to_have_text(shown)
    assert page.locator("img").count() == 0


def test_the_page_asks_for_the_token_which_the_data_need(start_daemon, page, tmp_path):
    (token := tmp_path / "token").write_text("swordfish\n")
    daemon = start_daemon("--http-token-file", token)
    daemon.send("secret", sine(20))
    for route in ("overview", "history?stream=secret", "attractor?stream=secret"):
        assert daemon.request(f"/api/v1/{route}")[0] == 401

    page.goto(f"http://{daemon.http}/")
    page.get_by_label("Token").fill("marlin")
    page.keyboard.press("Enter")
    expect(page.get_by_text("That is not the daemon's token.")).to_be_visible()
    page.get_by_label("Token").fill("swordfish")
    page.get_by_role("button", name="Open").click()
    expect(page.get_by_role("heading", name="secret")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="secret")).to_be_visible()
    assert "swordfish" not in page.url


def test_the_demo_names_a_dashboard_on_which_a_tank_heads_for_its_limit(page):
    with running_takens("demo", "--seconds", 300) as demo:
        address = next(found[0] for line in demo.stderr if (found := re.search(r"http://\S+", line)))
        page.goto(f"{address}#stream=tank/level")
        expect(page.locator("#matches")).to_have_text("5 streams")
        expect(
            page.get_by_text(re.compile(r"Alarm above 90 is firing: a crossing is \d+% likely, in about"))
        ).to_be_visible()
        demo.terminate()
        demo.wait()
