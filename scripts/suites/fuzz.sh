# scripts/test fuzz [SECONDS [TARGET...]]: runs each target of tests/fuzz under libFuzzer, ASan and UBSan, for
# five minutes by default. The corpus grows in build-fuzz/corpus/, and a failing input lands in build-fuzz/.
seconds=${1:-300}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(basename -s _fuzzer.cc tests/fuzz/*_fuzzer.cc)

install_packages clang-19 libclang-rt-19-dev llvm-19
cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-19 -DTAKENS_TESTS=ON \
  -DTAKENS_LEVELS= -DTAKENS_SANITIZE=fuzzer-no-link,address,undefined \
  -DCMAKE_CXX_FLAGS='-Wno-pass-failed -Wno-deprecated-declarations'
cmake --build build-fuzz --parallel "$(job_count)" --target "${targets[@]/%/_fuzzer}"

for target in "${targets[@]}"; do
  echo "Fuzzing $target for $seconds s" >&2
  mkdir -p "build-fuzz/corpus/$target"
  "build-fuzz/fuzz/${target}_fuzzer" -max_total_time="$seconds" -timeout=60 -verbosity=0 -close_fd_mask=2 \
    -print_final_stats=1 -dict=tests/fuzz/words.dict -artifact_prefix="build-fuzz/$target-" \
    "build-fuzz/corpus/$target"
done
