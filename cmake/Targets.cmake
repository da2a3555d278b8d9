# takens_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...])
# One folder of daemon/, as the static library takens_NAME. Headers are included as "NAME/file.h".
function(takens_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(takens_${name} STATIC ${ARG_SOURCES})
  takens_expose_folder(takens_${name} ${name})
  target_link_libraries(takens_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  # A build with tests checks invariants. In these two, only protobuf's and Boost's own checks would run, and slowly.
  if(TAKENS_TESTS AND NOT name MATCHES "^(wire|http)$")
    target_compile_options(takens_${name} PRIVATE -UNDEBUG)
  endif()
endfunction()

# Gives the folder an include root of its own, so that including it without linking it does not compile.
function(takens_expose_folder target name)
  set(root ${PROJECT_BINARY_DIR}/daemon/include/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# takens_unit_test(NAME SOURCES ... LIBRARIES ...)
# The GoogleTest program tests/NAME_test, run by ctest.
function(takens_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${ARG_SOURCES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(${name}_test PRIVATE -O1)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE ${ARG_LIBRARIES} GTest::gmock_main)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST PROPERTIES LABELS ${name})
endfunction()
