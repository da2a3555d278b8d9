# scripts/test sanitize [address|thread]: every test under ASan with UBSan, then the threaded ones under TSan.
#
# What is left out, and why:
# - Tests that measure memory, since a sanitizer holds on to what is freed.
# - Checks inside daemon/numerics, which make training 10 to 50 times slower. Its AVX2 build has none, and serves
#   most tests. Its baseline build checks each access to the heap, and serves a second run of its own tests and of
#   the models' contract. Neither has TSan's checks: that library starts no thread and shares no state.

sanitize_address() {
  build build-asan -DTAKENS_TESTS=ON -DTAKENS_LEVELS=x86-64-v3 -DTAKENS_SANITIZE=address,undefined,float-cast-overflow
  export UBSAN_OPTIONS=print_stacktrace=1
  ctest --test-dir build-asan --parallel "$(job_count)" --output-on-failure --no-tests=error
  GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2 \
    ctest --test-dir build-asan --parallel "$(job_count)" --output-on-failure --no-tests=error -R Contract
  TAKENS_BUILD=build-asan .venv/bin/pytest -q -k 'not memory'
}

sanitize_thread() {
  cmake -S . -B build-tsan -G Ninja --log-level=WARNING -DTAKENS_TESTS=ON -DTAKENS_LEVELS=x86-64-v3 \
    -DTAKENS_SANITIZE=thread
  cmake --build build-tsan --parallel "$(job_count)" \
    --target daemon/numerics/all packaging/all takensd takens engine_test store_test
  export TSAN_OPTIONS="halt_on_error=1 suppressions=$root/tests/tsan.supp"
  build-tsan/tests/engine_test --gtest_brief=1
  build-tsan/tests/store_test --gtest_brief=1
  TAKENS_BUILD=build-tsan .venv/bin/pytest -q -k 'not memory' \
    tests/e2e/test_{http,metrics,mqtt,security,service,serving,soak,state,transport}.py
}

case ${1:-both} in
  address) sanitize_address ;;
  thread) sanitize_thread ;;
  both)
    sanitize_address
    sanitize_thread
    ;;
  *)
    echo "scripts/test: no sanitizer named '$1'; choose address or thread" >&2
    exit 2
    ;;
esac
