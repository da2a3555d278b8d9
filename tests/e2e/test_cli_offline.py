"""The commands of `takens` that need no daemon."""

import csv
import io
import json
import stat

import pytest
import zmq
from harness import TIMEOUT, run_takens, running_takens, sine

COMMANDS = ["demo", "send", "watch", "status", "forget", "backup", "forecast", "backtest", "bridge", "keygen"]
RIDGE = ["--model", "ridge"]


@pytest.fixture
def wave(tmp_path):
    """600 minutes of a sine."""
    path = tmp_path / "wave.csv"
    rows = (f"2024-02-01 {i // 60:02}:{i % 60:02},{value!r}\n" for i, value in enumerate(sine(600)))
    path.write_text("time,level\n" + "".join(rows))
    return path


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("command", [[], *([name] for name in COMMANDS)])
def test_help_has_examples(command):
    result = run_takens(*command, "--help")
    assert result.returncode == 0
    assert " ".join(["takens", *command]) in result.stdout.partition("Examples:")[2]


def test_version_names_the_instruction_level():
    assert run_takens("--version").stdout.split()[2] in ["(baseline)", "(AVX2)", "(AVX-512)"]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "name a command"),
        (["bogus"], 2, '"bogus"'),
        (["backtest"], 2, "FILE"),
        (["backtest", "wave.csv", "--bogus"], 2, "--bogus"),
        (["backtest", "wave.csv", "--every", "0"], 2, "--every"),
        (["backtest", "wave.csv", "--horizon", "soon"], 2, "--horizon"),
        (["backtest", "wave.csv", "--history", "40"], 2, "--history"),
        (["backtest", "wave.csv", "--column", "flow"], 2, '2 "level"'),
        (["backtest", "wave.csv", "--timezone", "Mars"], 2, "--timezone"),
        (["backtest", "wave.csv", "--forecasts", "./wave.csv"], 2, "overwrite"),
        (["backtest", "wave.csv", "--quiet", *RIDGE, "--forecasts", "/dev/full"], 1, "No space left"),
        (["backtest", "wave.csv", "--events", "./wave.csv"], 2, "--events would overwrite"),
        (["backtest", "wave.csv", "--events", "-", "--forecasts", "-"], 2, "both go to standard output"),
        (["backtest", "wave.csv", "--events", "out", "--forecasts", "./out"], 2, "the same file"),
        (["backtest", "wave.csv", "--events", "out", "--report", "out"], 2, "the same file"),
        (["backtest", "wave.csv", "--quiet", "--events", "absent/out.csv"], 1, "No such file"),
        (["backtest", "wave.csv", "--quiet", *RIDGE, "--events", "/dev/full"], 1, "No space left"),
        (["backtest", "absent\n.csv"], 1, "absent\\n.csv: No such file"),
        (["forecast", "."], 1, "Is a directory"),
        (["send", "wave.csv"], 2, "--stream"),
        (["send", "wave.csv", "--stream", "x" * 256], 2, "255"),
        (["send", "wave.csv", "--stream", "\udcff"], 2, "UTF-8"),
        (["send", "wave.csv", "--stream", "a", "--to", "nowhere"], 2, "--to"),
        (["send", "wave.csv", "--dry-run", "--rate", "0"], 2, "--rate"),
        (["send", "wave.csv", "--dry-run", "--backfill"], 2, "--timezone"),
        (["demo", "--seconds", "-1"], 2, "--seconds"),
    ],
)
def test_a_mistake_gets_one_line_and_its_exit_status(wave, arguments, status, cause):
    result = run_takens(*arguments, cwd=wave.parent)
    assert (result.returncode, result.stdout) == (status, "")
    (line,) = result.stderr.splitlines()
    assert line.startswith("takens: ") and cause in line


def test_dry_run_prints_the_samples_as_read(tmp_path):
    path = tmp_path / "logger.csv"
    rows = [
        "Boiler",
        "Zeit;Druck;Temp",
        "14.02.2024 10:02;1;7,5",
        "14.02.2024 10:01;1;-200",
        "14.02.2024 10:00;1;6",
    ]
    path.write_text("\r\n".join([*rows, "14.02.2024 10:00;1;5,25"]), encoding="utf-8-sig")
    flags = ["--dry-run", "--column", "temp", "--timezone", "Europe/Berlin", "--missing", "ERR", "-200"]
    expected = "time,value\n2024-02-14T09:00:00Z,5.25\n2024-02-14T09:00:00Z,6\n2024-02-14T09:02:00Z,7.5\n"

    assert run_takens("send", path, *flags).stdout == expected
    assert run_takens("send", *flags, path).stdout == expected
    assert run_takens("send", "-", *flags, input=path.read_text()).stdout == expected


@pytest.mark.parametrize("command", [["send", "--dry-run"], ["forecast"], ["backtest"], ["analyze"]])
def test_a_second_column_is_refused_rather_than_dropped(command):
    result = run_takens(*command, "-", "--column", "a", "--column", "b", input="a,b\n1,2\n")
    assert result.returncode == 2 and "--column: give one column" in result.stderr


def test_several_filters_choose_one_sensor():
    rows = "".join(f"{site},{what},{i % 3}\n" for i in range(20) for site in "AB" for what in ("t", "rh"))
    flags = ["send", "-", "--dry-run", "--where", "site=B"]
    assert "what" in run_takens(*flags, input="site,what,v\n" + rows).stderr
    for more, count in [(["--where", "what=t"], 20), (["--one-sensor"], 40)]:
        assert run_takens(*flags, *more, input="site,what,v\n" + rows).stdout.count("\n") == 1 + count


def test_dry_run_follows_a_pipe_and_outlasts_a_bad_line():
    with running_takens("send", "-", "--dry-run") as process:
        process.stdin.write("1.5\n")
        assert [process.stdout.readline() for _ in range(2)] == ["time,value\n", ",1.5\n"]
        process.stdin.write("\x1b[2Jnoise\n2.5\n")
        assert process.stdout.readline() == ",2.5\n"
        _, errors = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1
    assert "line 2" in errors and "\x1b" not in errors


def test_backtest_writes_every_origin_and_step(wave):
    flags = ["--horizon", 3, "--from", 400, "--every", 100, "--forecasts", "-", "--quiet"]
    result = run_takens("backtest", wave, *RIDGE, *flags)
    rows = rows_of(result.stdout)

    assert (result.returncode, result.stderr) == (0, "")
    assert list(rows[0]) == ["origin", "step", "time", "forecast", "lo80", "hi80", "lo95", "hi95", "actual"]
    assert [(int(r["origin"]), int(r["step"])) for r in rows] == [
        (o, s) for o in (400, 500, 600) for s in (1, 2, 3)
    ]
    assert (rows[0]["time"], rows[-1]["time"]) == ("2024-02-01T06:40:00Z", "2024-02-01T10:02:00Z")
    assert [float(r["actual"]) for r in rows[:3]] == sine(3, start=400)
    assert [r["actual"] for r in rows[6:]] == ["", "", ""]


def test_backtest_reports_the_errors_of_the_forecasts_it_writes(tmp_path):
    noisy = tmp_path / "noisy.csv"
    noisy.write_text("".join(f"{value + (i * 7919 % 101) / 200}\n" for i, value in enumerate(sine(600))))
    out = tmp_path / "out.csv"
    result = run_takens("backtest", noisy, *RIDGE, "--horizon", 4, "--from", 300, "--forecasts", out)
    known = [{k: float(v) for k, v in r.items() if v} for r in rows_of(out.read_text()) if r["actual"]]
    (total,) = [line.split() for line in result.stdout.splitlines() if line.split()[:1] == ["all"]]

    assert float(total[1]) == pytest.approx(
        sum(abs(r["forecast"] - r["actual"]) for r in known) / len(known), rel=1e-3
    )
    assert int(total[3].rstrip("%")) == pytest.approx(100 * (1 - float(total[1]) / float(total[2])), abs=1.1)
    inside = sum(r["lo80"] <= r["actual"] <= r["hi80"] for r in known) / len(known)
    assert int(total[4].rstrip("%")) == pytest.approx(100 * inside, abs=0.6)


def test_backtest_lists_alarms_and_warning_times(tmp_path):
    path = tmp_path / "tank.csv"
    path.write_text("".join(f"{i / 10 + (i * 7919 % 101) / 1000}\n" for i in range(700)))
    report = run_takens("backtest", path, *RIDGE, "--alarm-above", 60).stdout
    assert "Limit above 60: 1 alarm (0 false), 1 crossing (0 missed)" in report
    assert "Warning time: median" in report


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_backtest_events_take_standard_output_from_the_report(wave):
    arguments = ["backtest", wave, *RIDGE, "--alarm-above", 0.5]
    path = wave.with_name("events.csv")
    to_file, piped = run_takens(*arguments, "--events", path), run_takens(*arguments, "--events", "-")
    assert piped.stdout == path.read_text()
    assert rows_of(piped.stdout)[0]["stream"] == "wave"
    assert "Limit above 0.5" in to_file.stdout and piped.stderr.endswith(to_file.stdout)
    assert run_takens(*arguments, "--events", "-", "--quiet").stderr == ""
    assert strict_json(run_takens(*arguments, "--events", "-", "--quiet", "--json").stderr)["steps"] == 600


def test_backtest_events_have_a_header_even_if_there_are_none(wave):
    result = run_takens("backtest", wave, *RIDGE, "--events", "-")
    assert result.stdout == "stream,origin,time,kind,side,ended,detail\n"


def test_backtest_json_agrees_with_the_text_the_forecasts_and_the_events(tmp_path):
    values = "".join(f"{i / 10 + (i * 7919 % 101) / 1000}\n" for i in range(700))
    arguments = ["backtest", "-", *RIDGE, "--alarm-above", 60, "--horizon", 20, "--every", 3]
    files = ["--forecasts", "forecasts.csv", "--events", "events.csv"]
    report = strict_json(run_takens(*arguments, *files, "--json", input=values, cwd=tmp_path).stdout)
    assert (report["steps"], report["step_seconds"], report["counters"]["samples"]) == (700, None, 700)
    assert (report["horizon_steps"], report["every"], report["levels"]) == (20, 3, [0.8, 0.95])
    assert sum(model["weight"] for model in report["models"]) == pytest.approx(1)

    rows = rows_of((tmp_path / "forecasts.csv").read_text())
    assert (report["from"], report["forecasts"]) == (int(rows[0]["origin"]), len(rows) / 20)
    assert [score["lead"] for score in report["by_lead"]] == list(range(1, 21))
    for score in [report["overall"], *report["by_lead"]]:
        scored = [row for row in rows if row["actual"] and score.get("lead") in (None, int(row["step"]))]
        errors = [abs(float(row["actual"]) - float(row["forecast"])) for row in scored]
        inside = [float(row["lo80"]) <= float(row["actual"]) <= float(row["hi80"]) for row in scored]
        assert score["outcomes"] == len(scored)
        assert score["error"] == pytest.approx(sum(errors) / len(scored))
        assert score["coverage"][0] == pytest.approx(sum(inside) / len(scored))
        assert score["skill"] == pytest.approx(1 - score["error"] / score["naive_error"])

    (event,) = (row for row in rows_of((tmp_path / "events.csv").read_text()) if row["kind"] == "threshold")
    assert (event["stream"], event["time"]) == ("stdin", "")
    start = {"origin": int(event["origin"]), "time": None}
    warning = 601 - start["origin"]
    assert report["limits"] == [
        {
            "side": "above",
            "limit": 60,
            "false_alarms": 0,
            "missed_crossings": 0,
            "median_warning_steps": warning,
            "shortest_warning_steps": warning,
            "alarms": [{"start": start, "end": None, "false_alarm": False}],
            "crossings": [{"at": {"origin": 601, "time": None}, "warning_steps": warning}],
        }
    ]
    assert f"Warning time: median {warning} steps" in run_takens(*arguments, input=values).stdout


def test_backtest_json_has_null_for_what_was_not_scored(wave):
    report = strict_json(run_takens("backtest", wave, *RIDGE, "--from", 600, "--json").stdout)
    assert (report["step_seconds"], report["forecasts"]) == (60, 1)
    unknown = {"error": None, "naive_error": None, "skill": None, "coverage": [None, None]}
    assert report["overall"] == {"outcomes": 0, **unknown}


def test_forecast_continues_the_file(wave):
    rows = rows_of(run_takens("forecast", wave, *RIDGE, "--horizon", 10, "--levels", "0.5").stdout)
    assert list(rows[0]) == ["origin", "step", "time", "forecast", "lo50", "hi50"]
    assert rows[0]["time"] == "2024-02-01T10:00:00Z"
    assert [float(r["forecast"]) for r in rows] == pytest.approx(sine(10, start=600), abs=0.01)


def test_keygen_writes_a_private_pair_and_never_overwrites(tmp_path):
    first = run_takens("keygen", tmp_path / "a")
    secret = (tmp_path / "a.key").read_bytes()

    assert (
        zmq.curve_public(secret.strip()).decode() + "\n" == (tmp_path / "a.pub").read_text() == first.stdout
    )
    assert stat.S_IMODE((tmp_path / "a.key").stat().st_mode) == 0o600
    assert run_takens("keygen", tmp_path / "a").returncode == 1
    assert (tmp_path / "a.key").read_bytes() == secret
