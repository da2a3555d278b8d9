takens_library(models
  SOURCES
    analogues.cc catalogue.cc cycles.cc determinism.cc embedding.cc model.cc perceptron.cc series.cc spread_curve.cc
    prior/context_span.cc prior/prior.cc naive/last_season.cc naive/last_value.cc naive/running_median.cc
    direct/cycle_profile.cc direct/direct_mlp.cc direct/direct_model.cc direct/direct_ridge.cc
    direct/direct_ridge_trainer.cc direct/long_window.cc direct/stretched_series.cc direct/window_examples.cc
    iterated/autoregression.cc iterated/iterated_mlp.cc iterated/iterated_ridge.cc iterated/linear_run.cc
    iterated/local_kriging.cc iterated/penalty_search.cc iterated/polynomial_ridge.cc iterated/reservoir_ridge.cc
    state_space/candidate_plan.cc state_space/dynamics.cc state_space/initial_model.cc state_space/refiner.cc
    state_space/state_space_fit.cc state_space/state_space_search.cc state_space/trajectory.cc
  PUBLIC takens_calendar takens_numerics takens_settings)
target_compile_options(takens_models PRIVATE -O3 -fno-math-errno)
