# The unit tests, then the end-to-end tests against the real programs.
build build -DTAKENS_TESTS=ON
ctest --test-dir build --parallel "$(job_count)" --output-on-failure --no-tests=error
.venv/bin/pytest -q
