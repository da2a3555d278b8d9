find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS json)
find_file(DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED)

# Defines `name`, as declared in assets.h, to be the text of the files.
function(takens_embed name)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DFILES=${ARGN}" -DOUTPUT=${output} -P embed.cmake
    DEPENDS embed.cmake ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(takens_web_assets PRIVATE ${output})
endfunction()

add_library(takens_web_assets STATIC)
takens_expose_folder(takens_web_assets web)
takens_embed(kWebStyle style.css)
takens_embed(kChartsScript ${DYGRAPHS}
  charts/dom.js charts/wording.js charts/chart.js charts/marks.js charts/timeline.js charts/attractor.js
  charts/panels.js)
takens_embed(kDashboardPage dashboard/index.html)
takens_embed(kDashboardScript dashboard/api.js dashboard/poller.js dashboard/earlier_forecasts.js
  dashboard/stream_list.js dashboard/stream_view.js dashboard/main.js)
takens_embed(kReportPage report/page.html)
takens_embed(kReportScript report/analysis.js report/backtest.js report/main.js)

takens_library(web
  SOURCES chart_data.cc json_text.cc report_page.cc
  PUBLIC takens_analysis takens_web_assets takens_wire Boost::json
  PRIVATE takens_proto fmt::fmt)
