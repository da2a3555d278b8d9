"""Reads a program's --help, as CLI11 lays it out."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

HEADING = re.compile(r"([A-Z][^:.]*):")
ENTRY = re.compile(r"  (\S+)(?: (\S.*?))?(?: {2,}(.*))?")


@dataclass
class Entry:
    """A flag, an argument or a command."""

    names: list[str]
    placeholder: str
    text: str

    @property
    def takes(self) -> str:
        """The kind of its value: "file", "folder" or "word". Empty for a switch."""
        word = self.placeholder if self.names[0].startswith("-") else self.names[0]
        if re.match(r"FILE|OUT\b", word):
            return "file"
        return "folder" if word == "DIR" else "word" if word else ""

    @property
    def choices(self) -> list[str]:
        """The values, where the text lists them as in "debug, info or error [info]"."""
        listed = re.search(r"(?:^|: )((?:\w+, )+\w+ or \w+)(?:$| \[|[.;:])", self.text)
        return re.split(", | or ", listed[1]) if listed and self.takes == "word" else []


@dataclass
class Help:
    words: list[str]  # Such as ["takens", "send"].
    summary: str
    usage: str
    sections: dict[str, list[Entry]] = field(default_factory=dict)
    examples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    commands: list[Help] = field(default_factory=list)

    @property
    def flags(self) -> list[Entry]:
        return [entry for entries in self.sections.values() for entry in entries if entry.names[0][0] == "-"]

    @property
    def takes_files(self) -> bool:
        return any(entry.takes == "file" for entry in self.sections.get("Positionals", []))


def output_of(program: Path, *arguments: str) -> str:
    return subprocess.check_output([program, *arguments], encoding="utf-8")


def read_help(program: Path, *command: str) -> Help:
    summary, usage, *lines = output_of(program, *command, "--help").splitlines()
    page = Help([program.name, *command], summary.rstrip("."), usage.removeprefix("Usage: "))
    heading = ""
    for line in filter(str.strip, lines):
        if match := HEADING.fullmatch(line):
            heading = match[1]
        elif not line.startswith(" "):
            page.notes.append(line)
        elif heading == "Examples":
            page.examples.append(line[2:])
        elif match := ENTRY.fullmatch(line.rstrip()):
            placeholder = (match[2] or "").removesuffix("REQUIRED").strip()
            page.sections.setdefault(heading, []).append(
                Entry(match[1].split(","), placeholder, match[3] or "")
            )
        else:  # The text of an entry that was too wide to share its line.
            entry = page.sections[heading][-1]
            entry.text = f"{entry.text} {line.strip()}".strip()
    page.commands = [read_help(program, entry.names[0]) for entry in page.sections.get("Commands", [])]
    return page
