# The long forms of the endurance tests: a million faulty samples, 100 kills at random moments, ten minutes
# with flat memory, and the bytes written in a day.
build build -DTAKENS_TESTS=ON
build/tests/stream_test --gtest_also_run_disabled_tests --gtest_filter='Simulation.*Million*' |
  awk '{ print } /PASSED.* 1 test/ { passed = 1 } END { exit !passed }'
TAKENS_KILLS=100 TAKENS_SOAK_SECONDS=600 TAKENS_WRITE_HOURS=4 .venv/bin/pytest -q -s tests/e2e/test_soak.py |
  grep --line-buffered -v -e ' info: ' -e 'malformed message' -e '^$'
