"""generate.py BIN SHARE: writes man pages and completion for the programs in BIN, laid out as share/."""

import gzip
import shutil
import sys
from pathlib import Path

import completion
from help_text import output_of, read_help
from man_page import man_page, name_of, section_of


def main(programs_folder: Path, share: Path) -> None:
    programs = [read_help(programs_folder / name) for name in ("takens", "takensd")]
    version = output_of(programs_folder / "takens", "--version").split()[1]
    files: dict[str, bytes] = {}
    for program in programs:
        name = program.words[0]
        files[f"bash-completion/completions/{name}"] = completion.bash(program).encode()
        files[f"fish/vendor_completions.d/{name}.fish"] = completion.fish(program).encode()
        files[f"zsh/vendor-completions/_{name}"] = completion.zsh(program).encode()
        for page in [program, *program.commands]:
            related = [*page.commands, *(other for other in programs if other is not page)]
            path = f"man/man{section_of(page)}/{name_of(page)}.{section_of(page)}.gz"
            files[path] = gzip.compress(man_page(page, version, related).encode(), mtime=0)

    shutil.rmtree(share, ignore_errors=True)  # A command may have been removed.
    for path, content in files.items():
        (share / path).parent.mkdir(parents=True, exist_ok=True)
        (share / path).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
