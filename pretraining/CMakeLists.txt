find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# The prior's features without its weights, which may not exist yet. It runs only where it is built.
set(sources linear_prediction.cc prior/candidates.cc prior/context_features.cc prior/lag_features.cc prior/lag_scan.cc
  prior/present.cc)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/daemon/numerics/)
add_library(takens_examples MODULE examples.cc ${sources})
target_include_directories(takens_examples PRIVATE $<TARGET_PROPERTY:takens_numerics,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(takens_examples PRIVATE Eigen3::Eigen)
target_compile_options(takens_examples PRIVATE
  $<TARGET_PROPERTY:takens_numerics,COMPILE_OPTIONS> -UNDEBUG -DEIGEN_NO_DEBUG -march=native -Wno-maybe-uninitialized -Wno-uninitialized)
set_target_properties(takens_examples PROPERTIES UNITY_BUILD OFF)
