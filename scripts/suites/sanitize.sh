# scripts/test sanitize [address|thread]: every test under ASan with UBSan, then the threaded ones under TSan.
# Tests that measure memory are left out, since a sanitizer holds on to what is freed.

sanitize_address() {
  build build-asan -DTAKENS_TESTS=ON -DTAKENS_LEVELS= -DTAKENS_SANITIZE=address,undefined
  export UBSAN_OPTIONS=print_stacktrace=1
  ctest --test-dir build-asan --parallel "$(job_count)" --output-on-failure --no-tests=error
  TAKENS_BUILD=build-asan .venv/bin/pytest -q -k 'not memory'
}

sanitize_thread() {
  build build-tsan -DTAKENS_TESTS=ON -DTAKENS_LEVELS= -DTAKENS_SANITIZE=thread
  export TSAN_OPTIONS="halt_on_error=1 suppressions=$root/tests/tsan.supp"
  ctest --test-dir build-tsan --parallel "$(job_count)" --output-on-failure --no-tests=error -L 'engine|store'
  TAKENS_BUILD=build-tsan .venv/bin/pytest -q -k 'not memory' tests/e2e/test_state.py tests/e2e/test_soak.py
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
