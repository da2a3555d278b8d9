"""Each feature through each interface, on small and large inputs. Cases: see tests/bench/width.py.

Figures are processor time, so a busy machine spoils them little.
"""

from frame import Bench
from width_cases import api, files, mqtt, payloads, python_client, sizes


def run(bench: Bench) -> None:
    cases = {
        "payloads": payloads.formats,
        "mqtt": mqtt.both_ways,
        "python": python_client.calls,
        "api": api.requests,
        "watch": api.watch,
        "read": files.read,
        "send": files.send,
        "backtest": files.backtest,
        "forecast": files.forecast,
        "analyze": files.analyze,
        "horizon": sizes.horizons,
        "history": sizes.histories,
        "sections": sizes.sections,
        "state": sizes.saved_state,
        "levels": sizes.instruction_levels,
    }
    for name, case in cases.items():
        if bench.wants(name):
            case(bench)
    if bench.wants("long", by_default=False):
        files.long_backtest(bench)
