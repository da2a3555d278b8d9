takens_unit_test(numerics
  SOURCES least_squares_test.cc network_test.cc point_index_test.cc polynomial_test.cc prior_test.cc state_space_test.cc
    vectors_test.cc
  LIBRARIES takens_numerics)
target_compile_definitions(numerics_test PRIVATE PRIOR_CHECKS="${CMAKE_CURRENT_SOURCE_DIR}/prior_checks.f32")

# The same tests again with each wider instruction set hidden from the loader.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  foreach(hidden AVX512F AVX2)
    add_test(NAME Numerics.Without${hidden} COMMAND numerics_test)
    set_tests_properties(Numerics.Without${hidden} PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.cpu.hwcaps=-${hidden})
  endforeach()
endif()
