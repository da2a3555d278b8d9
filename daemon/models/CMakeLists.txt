takens_library(models
  SOURCES
    analogues.cc autoregression.cc catalogue.cc cycles.cc direct_mlp.cc direct_model.cc direct_ridge.cc embedding.cc
    iterated_mlp.cc iterated_ridge.cc linear_run.cc long_window.cc model.cc naive.cc neighbours.cc perceptron.cc
    reservoir_ridge.cc series.cc spread_curve.cc stretched_series.cc state_space_fit.cc state_space_polish.cc state_space_search.cc state_space_start.cc determinism.cc dynamics.cc
  PUBLIC takens_series takens_numerics)
target_compile_options(takens_models PRIVATE -O3 -fno-math-errno)
