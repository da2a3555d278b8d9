"""Topics, logins and permissions, and what is said when they are wrong."""

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    NewPartitions,
    ResourcePatternType,
    ResourceType,
)
from harness import TIMEOUT, free_port, run_takens, sine, wait_until
from harness.kafka_broker import USERS

pytestmark = pytest.mark.kafka


def login(cluster, tmp_path, user, password=None):
    (path := tmp_path / "kafka.properties").write_text(
        "\ufeff# Saved on Windows.\r\nsecurity.protocol = sasl_ssl\r\nsasl.mechanism=PLAIN\r\n\r\n"
        f"ssl.ca.location={cluster.broker.certificate}\r\n"
        f"sasl.username={user}\r\nsasl.password={password or USERS[user]}\r\n"
    )
    return ["--kafka", cluster.broker.guarded_address, "--kafka-properties", path]


def allow(cluster, user, resource, name, *operations):
    bindings = [
        AclBinding(
            resource,
            name,
            ResourcePatternType.PREFIXED,
            f"User:{user}",
            "*",
            operation,
            AclPermissionType.ALLOW,
        )
        for operation in operations
    ]
    for created in cluster.broker.admin.create_acls(bindings).values():
        created.result(TIMEOUT)


def add_partition(cluster, topic):
    cluster.broker.admin.create_partitions([NewPartitions(topic, cluster.partition_count + 1)])[topic].result(
        TIMEOUT
    )


def test_tls_and_sasl_with_the_manuals_permissions(cluster, tmp_path):
    topic_rights = AclOperation.CREATE, AclOperation.READ, AclOperation.WRITE, AclOperation.DESCRIBE_CONFIGS
    allow(cluster, "alice", ResourceType.TOPIC, cluster.group + ".", *topic_rights)
    allow(cluster, "alice", ResourceType.GROUP, cluster.group, AclOperation.READ)
    worker = cluster.start_worker(
        *login(cluster, tmp_path, "alice"), "--log-level", "debug", "--kafka-property", "debug=conf,security"
    )
    wait_until(lambda: "authorization failed" in str(worker.daemon_status().problems).lower(), "the problem")

    allow(cluster, "alice", ResourceType.TRANSACTIONAL_ID, cluster.state, AclOperation.WRITE)
    cluster.send("a", sine(100))
    cluster.forecast("a")
    wait_until(lambda: cluster.committed() == 1 and not worker.daemon_status().problems, "a commit")
    assert "librdkafka: " in worker.log
    assert USERS["alice"] not in worker.log + worker.request("/api/v1/streams")[1].decode()


def test_refused_logins_and_permissions_are_named(cluster, tmp_path):
    failure = cluster.failure_of_worker(*login(cluster, tmp_path, "alice", "hunter2"))
    assert "refused the login" in failure and "Invalid username or password" in failure
    assert "hunter2" not in failure

    flags = login(cluster, tmp_path, "mallory")
    assert f"cannot use the topic {cluster.input}: Broker: Topic authorization" in cluster.failure_of_worker(
        *flags
    )
    allow(cluster, "mallory", ResourceType.TOPIC, cluster.group + ".", AclOperation.READ)
    failure = cluster.failure_of_worker(*flags)
    assert f"{cluster.input} is missing, and the broker will not create it" in failure
    assert failure.endswith("create it with 2 partitions")


def test_an_unreachable_broker_is_named():
    address = f"127.0.0.1:{free_port()}"
    result = run_takens("bridge", "--kafka", address, "--ingest", "off", "--publish", "off")
    assert result.returncode == 1
    assert f"cannot reach Kafka at {address}" in result.stderr and "Connection refused" in result.stderr


def test_topics_that_do_not_fit_are_refused(cluster):
    cluster.create(cluster.state, 3, cleanup_policy="compact")
    assert (
        f"{cluster.state} has 3 partitions and the input topic {cluster.input} has 2"
        in cluster.failure_of_worker()
    )
    cluster.create(plain := cluster.group + ".plain")
    assert "has cleanup.policy=delete" in cluster.failure_of_worker("--kafka-state", plain)
    cluster.create(compacted := cluster.group + ".compacted", 3, cleanup_policy="compact")
    assert "has cleanup.policy=compact" in cluster.failure_of_worker("--kafka-input", compacted)


def test_state_is_refused_for_input_that_it_was_not_made_from(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker("--model", "ridge")
    cluster.send("a", sine(100))
    worker.wait_for("a")
    assert worker.stop() == 0
    assert "holds the state of the group" in cluster.failure_of_worker(
        "--kafka-input", cluster.group + ".other"
    )

    cluster.broker.admin.delete_topics([cluster.input])[cluster.input].result(TIMEOUT)
    wait_until(lambda: cluster.input not in cluster.broker.admin.list_topics(timeout=TIMEOUT).topics)
    assert "if that topic was made anew" in cluster.failure_of_worker()


def test_added_partitions_stop_the_workers(cluster):
    cluster.partition_count = 1
    worker = cluster.start_worker("--model", "ridge")
    cluster.wait_until_shared(worker)
    add_partition(cluster, cluster.input)
    assert worker.process.wait(TIMEOUT) == 1
    assert "has gone from 1 partitions to 2" in worker.log.splitlines()[-1]
    add_partition(cluster, cluster.state)
    assert "has gone from 1 partitions to 2" in cluster.failure_of_worker()
