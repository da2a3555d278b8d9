find_package(CLI11 REQUIRED)

add_executable(takens
  command.cc file_flags.cc main.cc
  commands/backtest.cc commands/forecast.cc
  console/chart.cc console/interrupt.cc console/output.cc console/progress.cc console/text_table.cc console/wording.cc
  views/alarm_totals.cc views/backtest_json.cc views/backtest_report.cc views/forecast_table.cc views/phrases.cc
  await_stream.cc daemon_flags.cc
  commands/backup.cc commands/bridge.cc commands/demo.cc commands/forget.cc commands/keygen.cc commands/probe.cc commands/send.cc
  commands/status.cc commands/watch.cc
  demo/lorenz.cc demo/private_daemon.cc demo/scoreboard.cc demo/screen.cc
  views/messages.cc views/probe_report.cc views/status_report.cc views/event_csv.cc watch/watch_writer.cc
  report_file.cc commands/analyze.cc demo/plant.cc demo/textbook.cc views/analysis_report.cc views/facts.cc)
set_target_properties(takens PROPERTIES UNITY_BUILD_BATCH_SIZE 20)
target_include_directories(takens PRIVATE .)
target_link_libraries(takens PRIVATE takens::client takens_analysis takens_config takens_mqtt takens_service takens_numerics takens_zeromq
  takens_table takens_web CLI11::CLI11 fmt::fmt)
# CLI11 is slow to optimise, and runs once. Not -O0, for the reason in daemon/service.
set_source_files_properties(command.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O1 COMPILE_DEFINITIONS TAKENS_VERSION="${PROJECT_VERSION}")

install(TARGETS takens)
