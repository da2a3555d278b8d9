import collections
import itertools
import signal

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import NewTopic

from .daemon import FREE_SOCKETS, Daemon
from .programs import TAKENS, TIMEOUT, run_takensd, wait_until
from .protocol import batch, pb

GROUP_NUMBERS = itertools.count()


class Worker(Daemon):
    def default_arguments(self):
        return ["--http", "127.0.0.1:0"]

    def partitions(self):
        """The numbers of those that it serves."""
        return {item.partition for item in self.daemon_status().kafka.partitions if item.serving}

    def freeze(self, frozen=True):
        self.process.send_signal(signal.SIGSTOP if frozen else signal.SIGCONT)


class Bridge(Daemon):
    def default_arguments(self):
        return ["bridge", *FREE_SOCKETS, "--state-dir", self.state_dir]


class Cluster:
    """A consumer group and its topics, which no other test has."""

    def __init__(self, broker, start_daemon):
        self.broker = broker
        self.address = broker.address  # For workers and bridges.
        self.rename(f"group{next(GROUP_NUMBERS)}")
        self.partition_count = 2
        self.producer = Producer(
            broker.client_properties() | {"enable.idempotence": True, "partitioner": "murmur2_random"}
        )
        self.forecasts = collections.defaultdict(list)  # By stream, as far as read_forecasts has got.
        self._start_daemon = start_daemon
        self._consumers = []
        self._forecast_consumer = None

    def rename(self, group):
        self.group = group
        self.input, self.output, self.events, self.state = (
            f"{group}.{name}" for name in ("samples", "forecasts", "events", "state")
        )

    def flags(self):
        return [
            "--kafka",
            self.address,
            "--kafka-group",
            self.group,
            "--kafka-partitions",
            self.partition_count,
        ]

    def start_worker(self, *arguments, **options):
        return self._start_daemon(*self.flags(), *arguments, kind=Worker, **options)

    def start_bridge(self, *arguments):
        return self._start_daemon(*self.flags(), *arguments, kind=Bridge, program=TAKENS)

    def failure_of_worker(self, *arguments):
        """The last line of one that must fail by itself."""
        result = run_takensd(*self.flags(), "--http", "off", *arguments)
        assert result.returncode == 1, result.stderr
        return result.stderr.splitlines()[-1]

    def wait_until_shared(self, *workers):
        """Until they serve each partition once, in even shares. Returns the shares."""

        def shared():
            shares = [worker.partitions() for worker in workers]
            sizes = [len(share) for share in shares]
            whole = sorted(itertools.chain(*shares)) == list(range(self.partition_count))
            return whole and max(sizes) - min(sizes) <= 1 and shares

        return wait_until(shared, "the partitions to be shared out")

    def create(self, topic, partitions=None, **configuration):
        config = {name.replace("_", "."): str(value) for name, value in configuration.items()}
        request = NewTopic(topic, partitions or self.partition_count, 1, config=config)
        self.broker.admin.create_topics([request])[topic].result(TIMEOUT)
        wait_until(lambda: topic in self.broker.admin.list_topics(timeout=TIMEOUT).topics, topic)

    def produce(self, key, value, topic=None, **options):
        self.producer.produce(topic or self.input, value, key, **options)

    def send(self, stream, values=(), times_ns=(), **fields):
        self.produce(stream, batch(stream, values, times_ns, **fields))

    def flush(self):
        assert self.producer.flush(TIMEOUT) == 0

    def consumer(self, topic=None, **properties):
        """It reads the topic from its beginning."""
        own = {"group.id": self.group, "enable.auto.commit": False, "fetch.wait.max.ms": 100}
        self._consumers.append(Consumer(self.broker.client_properties() | own | properties))
        if topic:
            self._consumers[-1].assign(
                [TopicPartition(topic, i, OFFSET_BEGINNING) for i in range(self.partition_count)]
            )
        return self._consumers[-1]

    def records(self, topic):
        """All that it holds now."""
        consumer = self.consumer(topic, **{"enable.partition.eof": True})
        records, ended = [], set()
        while len(ended) < self.partition_count:
            record = consumer.poll(TIMEOUT)
            if record.error():
                assert record.error().code() == KafkaError._PARTITION_EOF
                ended.add(record.partition())
            else:
                records.append(record)
        self._consumers.pop().close()
        return records

    def state_keys(self):
        """Those that compaction will keep, but for the partitions' own."""
        latest = {record.key().decode(): record.value() for record in self.records(self.state)}
        return {key for key, value in latest.items() if value is not None} - {"owner", "marker"}

    def read_forecasts(self):
        self._forecast_consumer = self._forecast_consumer or self.consumer(self.output)
        for record in self._forecast_consumer.consume(10_000, 0.05):
            if not record.error():
                forecast = pb.Forecast.FromString(record.value())
                assert record.key().decode() == forecast.stream
                self.forecasts[forecast.stream].append(forecast)
        return self.forecasts

    def forecast(self, stream, wanted=lambda _: True):
        """The stream's first that is wanted."""

        def found():
            return next(filter(wanted, self.forecasts[stream]), None)

        return found() or wait_until(lambda: self.read_forecasts() and found(), f"a forecast of {stream}")

    def committed(self):
        """The group's offsets, summed: how many records have had their output delivered."""
        partitions = [TopicPartition(self.input, i) for i in range(self.partition_count)]
        offsets = self.consumer().committed(partitions, TIMEOUT)
        self._consumers.pop().close()
        return sum(max(partition.offset, 0) for partition in offsets)

    def close(self):
        self.broker.freeze(False)
        for consumer in self._consumers:
            consumer.close()
