import runpy
import subprocess
import tempfile
from types import SimpleNamespace

from .programs import ROOT


def compile_protocol():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([ROOT / "scripts/generate-python", folder], check=True)
        return SimpleNamespace(**runpy.run_path(f"{folder}/takens/v1/takens_pb2.py"))


pb = compile_protocol()


def batch(stream, values=(), times_ns=(), **fields):
    """The bytes of a SampleBatch with one Samples. Such bytes can be joined into one batch."""
    samples = pb.Samples(stream=stream, values=values, times_ns=times_ns, **fields)
    return pb.SampleBatch(streams=[samples]).SerializeToString()
