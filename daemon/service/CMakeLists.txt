find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

takens_library(service
  SOURCES bridge.cc cgroup.cc daemon.cc feed.cc heap.cc log_throttle.cc logging.cc memory_gauge.cc output.cc
    overlap.cc resource_problems.cc retained_messages.cc saved_engine.cc serve.cc service.cc signals.cc
    source_file.cc sources.cc stop_deadline.cc thread_plan.cc
  PUBLIC takens_http takens_kafka takens_mqtt takens_service_config takens_store takens_zeromq
  PRIVATE takens_proto PkgConfig::systemd PkgConfig::XXHASH spdlog::spdlog)
target_compile_definitions(takens_service PUBLIC TAKENS_VERSION="${PROJECT_VERSION}")

add_executable(takensd main.cc)
# CLI11 is slow to optimise. But not -O0: the linker would give the whole program this file's copies of
# templates such as std::string.
target_compile_options(takensd PRIVATE -O1)
target_link_libraries(takensd PRIVATE takens_service CLI11::CLI11 fmt::fmt)
install(TARGETS takensd)
