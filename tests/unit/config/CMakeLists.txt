takens_unit_test(config SOURCES address_test.cc LIBRARIES takens_config)
