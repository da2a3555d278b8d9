from help_text import Entry, Help

DAEMON_FILES = {
    "/etc/takens/takensd.toml": "The settings of takensd.service, with examples.",
    "/var/lib/takens": "The service's saved streams and models.",
}


def escape(text: str) -> str:
    plain = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return r"\&" + "".join(plain.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)


def name_of(page: Help) -> str:
    return "-".join(page.words)


def section_of(page: Help) -> int:
    return 8 if page.words == ["takensd"] else 1


def describe(entry: Entry) -> list[str]:
    value = rf" \fI{escape(entry.placeholder)}\fR" if entry.placeholder else ""
    return [".TP", rf"\fB{escape(', '.join(entry.names))}\fR{value}", escape(entry.text)]


def man_page(page: Help, version: str, related: list[Help]) -> str:
    lines = [
        f'.TH {name_of(page).upper()} {section_of(page)} "" "Takens {version}"',
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"{name_of(page)} \- {escape(page.summary)}",
        ".SH SYNOPSIS",
        escape(page.usage),
    ]
    for heading, entries in page.sections.items():
        lines.append(".SH " + ("ARGUMENTS" if heading == "Positionals" else heading.upper()))
        lines += [line for entry in entries for line in describe(entry)]
    lines += [".SH EXAMPLES"]
    for line in page.examples:
        # A remark stands either indented beneath its command, or beside it.
        command, _, remark = line.partition("  ")
        lines += [".TP", rf"\fB{escape(command)}\fR"] if command else []
        lines += [escape(remark.strip())] if remark else []
    if page.notes:
        lines += [".SH NOTES", *(line for note in page.notes for line in (".PP", escape(note)))]
    if section_of(page) == 8:
        lines += [".SH FILES"]
        lines += [line for path, text in DAEMON_FILES.items() for line in describe(Entry([path], "", text))]
    others = ", ".join(rf"\fB{escape(name_of(other))}\fR({section_of(other)})" for other in related)
    lines += [".SH SEE ALSO", others, ".PP", escape("The manual is in /usr/share/doc/takens/docs.")]
    return "\n".join(lines) + "\n"
