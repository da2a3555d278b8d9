find_package(Eigen3 3.4 REQUIRED NO_MODULE)

takens_unit_test(models
  SOURCES contract_test.cc cycles_test.cc history_test.cc linear_run_test.cc prior_test.cc specialists_test.cc
    textbook_test.cc
  LIBRARIES takens_models Eigen3::Eigen)
