takens_unit_test(mqtt SOURCES outbox_test.cc topics_test.cc LIBRARIES takens_mqtt)
