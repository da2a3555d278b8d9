"""`takens analyze`, and the pages that it, `backtest` and the textbook demo write."""

import json
import random
import re

import pytest
from harness import lorenz, run_takens, sine
from harness.browser import card, pixels
from playwright.sync_api import expect


def write(path, values, step_seconds=None):
    rows = (
        f"{1_700_000_000 + i * step_seconds:.3f},{v!r}" if step_seconds else repr(v)
        for i, v in enumerate(values)
    )
    path.write_text(("time,x\n" if step_seconds else "x\n") + "\n".join(rows) + "\n")
    return path


def noise(count):
    generator = random.Random(1)
    return [generator.gauss(0, 1) for _ in range(count)]


def succeed(*arguments):
    result = run_takens(*arguments, timeout=280)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_lorenz_is_found_chaotic_and_its_page_is_drawn(tmp_path, page):
    file = write(
        tmp_path / "<b>lorenz<!--<script>.csv", lorenz(4000, dt=0.0005, stride=80), step_seconds=0.04
    )
    report = tmp_path / "out.html"
    found = json.loads(succeed("analyze", file, "--json", "--horizon", "2s", "--report", report))
    assert (found["dimension"], found["dominant_singular_values"], found["wings"]) == (3, 3, 2)
    assert found["lyapunov_per_second"] == pytest.approx(0.906, rel=0.15)
    assert found["lyapunov_per_step"] == pytest.approx(0.04 * found["lyapunov_per_second"])
    assert found["horizon_steps"] == 50 and found["skilful_steps"] >= 25

    page.goto(report.as_uri())
    expect(page.locator("h1")).to_have_text(file.name)
    expect(page.locator("table")).to_contain_text(
        re.compile(r"Lyapunov exponent[01]\.\d+ per second.*2 wings")
    )
    drawn = {
        "The series": "reading",
        "Singular values": "forecast",
        "Attractor": "forecast",
        "Ridge running free": "earlier",
        "MLP running free": "forecast",
        "Error by lead": "forecast",
    }
    for title, colour in drawn.items():
        expect(card(page, title).locator("canvas").first).to_be_visible()
        assert pixels(page, title, colour) > 100, title

    attractor = card(page, "Attractor").locator("canvas")
    before = attractor.evaluate("(canvas) => canvas.toDataURL()")
    attractor.press("ArrowLeft")
    assert attractor.evaluate("(canvas) => canvas.toDataURL()") != before


def test_noise_is_found_to_be_noise(tmp_path):
    text = succeed("analyze", write(tmp_path / "noise.csv", noise(3000)))
    for fact in ("Dimension", "Singular values", "Cycles", "Lyapunov exponent"):
        assert re.search(rf"^{fact} +none", text, re.MULTILINE), fact
    assert "wing" not in text and "could not be forecast" in text


def test_a_short_series_with_gaps_gets_a_page_with_the_embedding_asked_for(tmp_path, page):
    values = sine(100, period=9.3)
    values[40] = values[90] = float("nan")
    report = tmp_path / "out.html"
    text = succeed(
        "analyze", write(tmp_path / "a.csv", values), "--dimension", 7, "--delay", 2, "--report", report
    )
    assert "100 steps, 2 with no usable reading" in text and "dominant of 7" in text
    page.goto(report.as_uri())
    expect(card(page, "Attractor")).to_contain_text("7 delays, 2 steps apart")


@pytest.mark.parametrize(
    ("values", "flags", "status", "message"),
    [
        (sine(20), [], 1, "an analysis needs 64"),
        ([7] * 200, [], 1, "the series is constant"),
        (sine(200), ["--dimension", 60, "--delay", 3], 2, "lower --dimension or --delay"),
        (sine(200), ["--horizon", "1h"], 2, "needs --step"),
        (sine(200), ["--report", "a.csv"], 2, "would overwrite the file being read"),
        (sine(200), ["--report", "absent/out.html"], 1, "cannot write absent/out.html"),
    ],
)
def test_what_cannot_be_analysed_is_refused_and_nothing_is_lost(tmp_path, values, flags, status, message):
    text = write(tmp_path / "a.csv", values).read_text()
    (earlier := tmp_path / "out.html").write_text("earlier")
    result = run_takens("analyze", "a.csv", "--report", earlier, *flags, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (status, "") and message in result.stderr
    assert (tmp_path / "a.csv").read_text() == text and earlier.read_text() == "earlier"


def test_a_backtests_page_shows_its_forecasts_and_alarms_and_changes_no_score(tmp_path, page):
    levels = [50 + 40 * wave + wobble for wave, wobble in zip(sine(2000, 150), noise(2000), strict=True)]
    command = ["backtest", write(tmp_path / "tank.csv", levels, 60), "--model", "ridge", "--alarm-above", 85]
    report = tmp_path / "out.html"
    text = succeed(*command, "--report", report)
    assert text == succeed(*command)

    page.goto(report.as_uri())
    error = re.search(r"^ *all +(\S+)", text, re.MULTILINE)[1]
    expect(page.locator(".verdict")).to_contain_text(f"error is {error},")
    expect(page.locator("table").first).to_contain_text(re.search(r"Limit above 85: (.*)", text)[1])
    expect(card(page, "Events")).to_contain_text("alarm ended")
    expect(card(page, "Forecasts against what came").locator("canvas").first).to_be_visible()
    for colour in ("reading", "forecast", "bad"):
        assert pixels(page, "Forecasts against what came", colour) > 200, colour


def test_the_textbook_experiment(tmp_path, page):
    report = tmp_path / "out.html"
    text = succeed("demo", "--textbook", "--report", report)
    assert "3 dominant of 20" in text and "2 wings" in text
    assert float(re.search(r"(\S+) per unit of time", text)[1]) == pytest.approx(0.906, rel=0.15)

    page.goto(report.as_uri())
    runs = json.loads(page.locator("#data").text_content())["runs"]
    assert runs["training_steps"] == 9500
    assert max(runs["ridge"]["one_step_error"], runs["mlp"]["one_step_error"]) < 0.1
    late = runs["ridge"]["free_run"][900:]
    assert max(late) - min(late) < 0.1
    assert len(runs["mlp_loss"]) == 100 and runs["mlp_loss"][-1] < runs["mlp_loss"][0] / 100
    for title in ("One-step fits", "Training loss"):
        expect(card(page, title).locator("canvas").first).to_be_visible()
        assert pixels(page, title, "forecast") > 200
