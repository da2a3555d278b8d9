takens_unit_test(forecast
  SOURCES ensemble_test.cc forecaster_test.cc participation_test.cc scoring_test.cc
  LIBRARIES takens_forecast)
