# scripts/test kafka [PYTEST_OPTION...]: workers and the bridge against a real Apache Kafka broker, which Maven
# fetches and the tests start and stop.
install_kafka
build build -DTAKENS_TESTS=ON
.venv/bin/pytest -q -m kafka "$@"
