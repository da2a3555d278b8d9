"""The repository root's build backend. It builds this folder, so that pip takes a plain clone or URL."""

import os

from flit_core.buildapi import *  # noqa: F403

os.chdir(os.path.dirname(os.path.abspath(__file__)))
