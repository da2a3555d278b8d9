"""The product as users get it, away from the checkout."""

import subprocess
import sys

from .programs import ROOT


def output_of(*command, **options):
    """Both outputs of a command that must succeed."""
    run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)
    assert run.returncode == 0, run.stdout
    return run.stdout


def pip(*arguments):
    """With no network: this environment has the dependencies. `scripts/test package` starts from nothing."""
    return output_of(
        sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-build-isolation"
    )


def install_python_client(folder):
    pip("wheel", ROOT / "clients/python", "--wheel-dir", folder)
    (wheel,) = folder.glob("takens-*-py3-none-any.whl")
    pip("install", wheel, "--target", folder / "site")
    return folder / "site"
