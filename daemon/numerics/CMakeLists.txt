find_package(Eigen3 3.4 REQUIRED NO_MODULE)

set(sources
  kriging_map.cc least_squares.cc level.cc linear_prediction.cc multi_ridge.cc network.cc point_index.cc polynomial.cc
  reservoir.cc state_space.cc vectors.cc window_search.cc
  prior/candidates.cc prior/context_features.cc prior/forecast.cc prior/lag_features.cc prior/lag_scan.cc prior/outlook.cc
  prior/present.cc prior/weights.cc)

# The hash tells ccache, which does not see what the assembler includes, that the weights have changed.
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/prior/weights.f32)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${weights})
file(SIZE ${weights} weights_bytes)
file(SHA1 ${weights} weights_hash)
set_source_files_properties(prior/weights.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "WEIGHTS_FILE=\"${weights}\";WEIGHTS_BYTES=${weights_bytes};WEIGHTS_HASH=\"${weights_hash}\"")

# Eigen fixes its vector width at compile time, so the library is built once for each instruction level.
# glibc's loader looks in glibc-hwcaps/LEVEL/ first, and takes the best level that the processor has.
function(add_numerics target folder)
  add_library(${target} SHARED ${sources})
  takens_expose_folder(${target} numerics)
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  target_compile_options(${target} PRIVATE -ffp-contract=fast -fno-math-errno -fno-trapping-math -fopenmp-simd ${ARGN})
  # Standard templates stay private too, or the program could bind to a copy that uses wider vectors.
  target_link_options(${target} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME takens_numerics LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/${folder} UNITY_BUILD_BATCH_SIZE 0)
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/takens/${folder})
endfunction()

add_numerics(takens_numerics "")
set_target_properties(takens_numerics PROPERTIES CHECKS heap)  # See scripts/suites/sanitize.sh.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64")
  set(TAKENS_LEVELS "x86-64-v3;x86-64-v4" CACHE STRING "Instruction levels to build beside the baseline")
  foreach(level IN LISTS TAKENS_LEVELS)
    # GCC 12 takes the undefined lanes in its own AVX-512 headers for a mistake; the baseline keeps the warning.
    add_numerics(takens_numerics_${level} glibc-hwcaps/${level} -march=${level} -Wno-maybe-uninitialized -Wno-uninitialized)
    set_target_properties(takens_numerics_${level} PROPERTIES CHECKS none)
  endforeach()
endif()
