takens_unit_test(forecast SOURCES accuracy_test.cc forecaster_test.cc LIBRARIES takens_forecast)
