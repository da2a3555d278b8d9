import re
from shlex import quote

from help_text import Entry, Help

BASH = """\
_{name}() {{
  local current=$2 previous=$3 flags= words= files=
  case {selector} in
{cases}
  esac
  if [[ $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$current")
  elif [[ $files ]]; then
    compopt -o "$files"
  else
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
  fi
}}
complete -F _{name} {name}
"""


def bash(program: Help) -> str:
    def case(pattern: str, page: Help) -> str:
        flags = quote(" ".join(name for flag in page.flags for name in flag.names))
        files = {"file": "files=default", "folder": "files=dirnames"}
        lines = [f"    {pattern})", f"      flags={flags}", "      case $previous in"]
        for flag in page.flags:
            if flag.takes:
                action = files.get(flag.takes, f"words={quote(' '.join(flag.choices))}")
                lines.append(f"        {'|'.join(flag.names)}) {action} ;;")
        commands = quote(" ".join(command.words[-1] for command in page.commands))
        lines.append(f"        *) {files['file'] if page.takes_files else f'words={commands}'} ;;")
        return "\n".join([*lines, "      esac ;;"])

    cases = [case(command.words[-1], command) for command in program.commands] + [case("*", program)]
    return BASH.format(
        name=program.words[0], selector='"${COMP_WORDS[COMP_CWORD > 1]}"', cases="\n".join(cases)
    )


def zsh(program: Help) -> str:
    def specification(flag: Entry, name: str) -> str:
        action = {"file": "_files", "folder": "_files -/"}.get(flag.takes, f"({' '.join(flag.choices)})")
        text, placeholder = (re.sub(r"[][:\\]", r"\\\g<0>", part) for part in (flag.text, flag.placeholder))
        return quote(f"*{name}[{text}]" + (f":{placeholder}:{action}" if flag.takes else ""))

    def arguments(page: Help, *more: str) -> str:
        flags = [specification(flag, name) for flag in page.flags for name in flag.names]
        rest = "'*:file:_files'" if page.takes_files else "'*: :()'"
        return " \\\n    ".join(["_arguments", *flags, *(more or [rest])])

    lines = [f"#compdef {program.words[0]}"]
    if not program.commands:
        return "\n".join([*lines, arguments(program), ""])
    summaries = " ".join(quote(f"{command.words[-1]}:{command.summary}") for command in program.commands)
    lines += [f"local -a commands=({summaries})", "if (( CURRENT == 2 )); then"]
    lines += ["  " + arguments(program, "'1: :{_describe command commands}'"), "  return", "fi"]
    lines += ["shift words", "(( CURRENT-- ))", "case $words[1] in"]
    lines += [f"  {command.words[-1]}) {arguments(command)} ;;" for command in program.commands]
    return "\n".join([*lines, "esac", ""])


def fish(program: Help) -> str:
    def complete(page: Help, options: str, text: str = "") -> str:
        condition = "__fish_use_subcommand" if page.commands else "true"
        if page is not program:
            condition = f"'__fish_seen_subcommand_from {page.words[-1]}'"
        escaped = re.sub(r"['\\]", r"\\\g<0>", text)
        return f"complete -c {program.words[0]} -n {condition} {options} -d '{escaped}'"

    lines = [f"complete -c {program.words[0]} -f"]
    for page in [program, *program.commands]:
        lines += [complete(page, f"-a {command.words[-1]}", command.summary) for command in page.commands]
        lines += [complete(page, "-F")] if page.takes_files else []
        for flag in page.flags:
            names = " ".join(f"-l {name[2:]}" if name[1] == "-" else f"-s {name[1:]}" for name in flag.names)
            value = {
                "file": "-rF",
                "folder": "-xa '(__fish_complete_directories)'",
                "word": f"-xa '{' '.join(flag.choices)}'",
            }
            lines.append(complete(page, f"{names} {value.get(flag.takes, '')}", flag.text))
    return "\n".join([*lines, ""])
