"""Each operation is written once, as a generator that yields whenever it must wait.

`run` does that waiting by blocking, and `run_async` on the event loop.
"""

import asyncio
import math
import socket
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, TypeVar

import zmq

T = TypeVar("T")


@dataclass
class Poll:
    """Waits until a socket or descriptor has one of its events, for at most `seconds`. May end early."""

    wanted: Sequence[tuple[zmq.Socket[bytes] | int, int]]
    seconds: float = math.inf

    def block(self, most_seconds: float = 3600) -> bool:
        poller = zmq.Poller()
        for source, events in self.wanted:
            poller.register(source, events)
        return bool(poller.poll(math.ceil(1000 * min(self.seconds, most_seconds))))

    async def wait(self) -> None:
        """Another task may close the sockets meanwhile, so this watches copies, and soon looks up."""
        if self.block(0):  # ZeroMQ signals only what is new since it was last asked.
            return
        loop, woken = asyncio.get_running_loop(), asyncio.Event()
        with ExitStack() as cleanup:
            cleanup.callback(loop.call_later(min(self.seconds, 0.5), woken.set).cancel)
            for source, _ in self.wanted:
                copy = socket.dup(source if isinstance(source, int) else source.fileno())
                cleanup.callback(socket.close, copy)
                loop.add_reader(copy, woken.set)
                cleanup.callback(loop.remove_reader, copy)
            await woken.wait()


# A float is a pause in seconds. A function may block, and its result is sent back.
Steps = Generator[Poll | float | Callable[[], Any], Any, T]


def run(steps: Steps[T]) -> T:
    answer = None
    with closing(steps):
        while True:
            try:
                step = steps.send(answer)
            except StopIteration as stop:
                result: T = stop.value
                return result
            if isinstance(step, Poll):
                step.block()
            elif callable(step):
                answer = step()
            else:
                time.sleep(step)


async def run_async(steps: Steps[T]) -> T:
    answer = None
    with closing(steps):
        await asyncio.sleep(0)  # A loop over messages that are always waiting must let other tasks run.
        while True:
            try:
                step = steps.send(answer)
            except StopIteration as stop:
                result: T = stop.value
                return result
            if isinstance(step, Poll):
                await step.wait()
            elif callable(step):
                answer = await asyncio.to_thread(step)
            else:
                await asyncio.sleep(step)
