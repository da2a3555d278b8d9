"""The Debian package, man pages and completion. `scripts/test package` installs it too."""

import re

import pytest
from harness import BUILD, ROOT, output_of, run_takens, run_takensd

COMMANDS = re.findall(r"^  (\w+)  ", run_takens("--help").stdout.split("Commands:")[1], re.MULTILINE)
PAGES = [["takensd"], ["takens"], *(["takens", command] for command in COMMANDS)]


def flags_of(words):
    text = (run_takensd if words == ["takensd"] else run_takens)(*words[1:], "--help").stdout
    return set(re.findall(r"^  (?:-\w,)?(--[\w-]+)", text, re.MULTILINE))


def test_the_package_has_its_files_and_dependencies(tmp_path):
    quick = ["-D", "CPACK_DEBIAN_COMPRESSION_TYPE=gzip"]
    output_of("cpack", "-G", "DEB", "-B", tmp_path, *quick, cwd=BUILD)
    (package,) = tmp_path.glob("takens_*.deb")
    output_of("dpkg-deb", "--raw-extract", package, root := tmp_path / "root")

    assert sorted(path.name for path in root.iterdir()) == ["DEBIAN", "etc", "usr"]
    for installed, source in {
        "usr/lib/systemd/system/takensd.service": "systemd/takensd.service",
        "etc/takens/takensd.toml": "systemd/takensd.toml",
        "usr/include/takens/v1/takens.proto": "proto/takens/v1/takens.proto",
    }.items():
        assert (root / installed).read_text() == (ROOT / source).read_text()
    assert (root / "DEBIAN/conffiles").read_text() == "/etc/takens/takensd.toml\n"
    assert output_of(root / "usr/bin/takensd", "--version") == run_takensd("--version").stdout
    depends = output_of("dpkg-deb", "--field", package, "Depends")
    needed = ("libzmq5", "libprotobuf", "libsqlite3", "libcurl4", "libboost-url", "tzdata")
    assert all(name in depends for name in needed)
    assert "-dev" not in depends


def test_each_man_page_has_every_flag(prefix):
    assert {"send", "backtest"} <= set(COMMANDS)
    for words in PAGES:
        options = {"env": {"MANWIDTH": "200", "LC_ALL": "C.UTF-8", "PATH": "/usr/bin:/bin"}}
        page = output_of("man", "--warnings", "--manpath", prefix / "share/man", "-".join(words), **options)
        assert "warning:" not in page
        assert set(re.findall(r"^ {7}(?:-\w, )?(--[\w-]+)", page, re.MULTILINE)) == flags_of(words)
        assert re.search(rf"^EXAMPLES\n.*{words[0]}", page, re.MULTILINE)


def complete_in_bash(share, line):
    """Where bash would go on to offer files, this gives the file of the test's folder."""
    words = line.split(" ")
    script = f"""source {share}/bash-completion/completions/{words[0]}
        compopt() {{ COMPREPLY=(*); }}
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _$1 "$1" "${{@: -1}}" "${{@: -2:1}}"
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """
    return output_of("bash", "-c", script, "bash", *words).split()


def complete_in_fish(share, line):
    script = f"source {share}/fish/vendor_completions.d/{line.split()[0]}.fish; complete -C '{line}'"
    return [offer.split("\t")[0] for offer in output_of("fish", "--no-config", "-c", script).splitlines()]


def complete_in_zsh(share, line):
    """zsh completes only on a terminal. There, compadd is made to print what it is offered."""
    setup = f"""fpath=({share}/zsh/vendor-completions $fpath); autoload compinit; compinit -uD
        compadd() {{
          local -a found; local word
          [[ " $* " == *" -"[OAD]" "* ]] && {{ builtin compadd "$@"; return }}
          builtin compadd -O found "$@"; for word in $found; print "OFFER $word"; (( $#found ))
        }}
        finish() {{ zle complete-word; print "\\nEND""ED" }}; zle -N finish; bindkey '^T' finish"""
    script = """zmodload zsh/zpty; export SETUP=$1; zpty shell zsh -fi
        zpty -w shell 'eval $SETUP; print RE""ADY'; zpty -r shell text '*READY*'
        zpty -nw shell $2$'\\C-T'; zpty -r shell text '*ENDED*'; print -r -- $text; zpty -d shell"""
    return re.findall(r"OFFER (\S+)", output_of("zsh", "-fc", script, "zsh", setup, line, timeout=60))


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
def test_completion(prefix, tmp_path, monkeypatch, complete):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "work").mkdir()
    (tmp_path / "work/tank.csv").touch()
    monkeypatch.chdir(tmp_path / "work")

    def offers(line):
        return set(complete(prefix / "share", line))

    assert offers("takens ") == set(COMMANDS)
    for words in (["takensd"], ["takens", "send"], ["takens", "backtest"]):
        assert offers(" ".join([*words, "--"])) == flags_of(words)
    assert offers("takens backtest --model ") == {"auto", "ridge", "mlp"}
    assert offers("takensd --format f") == {"f32", "f64"}
    assert offers("takens send --quiet ") == offers("takensd --config ") == {"tank.csv"}
    assert offers("takens send --stream ") == set()


def test_the_reloads_check_leaves_credentials_to_the_daemon(tmp_path):
    def check(settings, **env):
        (tmp_path / "takensd.toml").write_text(settings)
        return run_takensd("--config", tmp_path / "takensd.toml", "--check-config", env=env).returncode

    token = 'http_token_file = "/run/credentials/takens-test.service/token"\n'
    password = """[[source]]
        subscribe = "mqtt://127.0.0.1:1"
        topic = ["a"]
        mqtt_user = "takens"
        mqtt_password_file = "/run/credentials/takens-test.service/password"
    """
    for settings in (token, password):
        assert (check(settings), check(settings, MAINPID="1")) == (2, 0)
        assert check("horizon = -1\n" + settings, MAINPID="1") == 2
    assert check('http_token_file = "missing"', MAINPID="1") == 2
