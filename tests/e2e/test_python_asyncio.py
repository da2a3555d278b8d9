import asyncio
import inspect
import signal

import pytest
from harness import TIMEOUT, sine


def test_both_clients_have_the_same_methods(takens):
    def methods(kind):
        functions = inspect.getmembers(kind, inspect.isfunction)
        return {
            name: inspect.signature(function).parameters for name, function in functions if name[0] != "_"
        }

    assert methods(takens.AsyncClient) == methods(takens.Client)
    assert methods(takens.AsyncSubscription) == methods(takens.Subscription)


def test_tasks_share_a_client(takens, daemon, connect):
    async def collect(forecasts):
        return [forecast.origin async for forecast in forecasts]

    async def main():
        async with connect(daemon, takens.AsyncClient) as client:
            forecasts = await client.forecasts("a")
            waiting = asyncio.create_task(collect(await client.forecasts("never")))
            await asyncio.gather(*(client.send("a", sine(20, start=20 * i)) for i in range(25)))
            assert [(await forecasts.receive(TIMEOUT)).origin for _ in range(25)] == list(range(20, 501, 20))
            forecast = await client.forecast("a", sine(1, start=500))
            assert list(forecast.values) == pytest.approx(sine(32, start=501), abs=0.01)

            assert (await client.backfill("a", sine(50))).kept == 50
            await client.forget("a")
            await client.send_many({"a": 1, "b": 2})
            assert (await client.status("a")).origin == (await client.status("b")).origin == 1
            assert len((await client.streams()).streams) == 2
        assert await waiting == []  # Closing the client has ended its loop.

    asyncio.run(main(), debug=True)


def test_a_cancelled_wait_loses_nothing(takens, daemon, connect):
    async def main():
        async with connect(daemon, takens.AsyncClient) as client:
            forecasts, origins = await client.forecasts(), []
            for count in range(1, 21):
                waiting = asyncio.create_task(forecasts.receive())
                await client.send("a", sine(16))
                await asyncio.sleep(count / 10_000)
                origins.append((await (forecasts.receive(TIMEOUT) if waiting.cancel() else waiting)).origin)
            assert origins == list(range(16, 321, 16))

    asyncio.run(main())


def test_a_daemon_that_is_behind_or_gone_never_blocks_the_loop(takens, daemon, connect):
    async def main():
        client = connect(daemon, takens.AsyncClient)
        await client.send("a", 0)
        daemon.process.send_signal(signal.SIGSTOP)
        with pytest.raises(asyncio.TimeoutError):
            while True:
                await asyncio.wait_for(client.send("a", [0.0] * 1000), 0.5)
        blocked = asyncio.create_task(client.send("a", [0.0] * 1000))
        await asyncio.to_thread(daemon.kill)
        with pytest.raises(takens.ConnectionLostError):
            await blocked
            await client.close()

    asyncio.run(main())
