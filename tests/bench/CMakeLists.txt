# The programs that scripts/bench runs. Only the target `bench` builds them.
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)

add_custom_target(bench)

# bench_tool(NAME SOURCES ... LIBRARIES ...) makes bench/NAME in the build folder.
function(bench_tool name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(bench_${name} ${ARG_SOURCES})
  set_target_properties(bench_${name} PROPERTIES OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
  target_link_libraries(bench_${name} PRIVATE fmt::fmt ${ARG_LIBRARIES})
  add_dependencies(bench bench_${name})
endfunction()

bench_tool(load SOURCES tools/load.cc tools/sensors.cc LIBRARIES takens_proto PkgConfig::zmq)
bench_tool(relay SOURCES tools/relay.cc LIBRARIES PkgConfig::zmq)
bench_tool(multiply SOURCES tools/multiply.cc LIBRARIES takens_store)
bench_tool(kafka_seed SOURCES tools/kafka_seed.cc LIBRARIES takens_kafka)
bench_tool(peak SOURCES tools/peak.cc)
target_compile_options(bench_peak PRIVATE -march=native -ffp-contract=fast)
