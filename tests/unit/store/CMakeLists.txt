takens_unit_test(store
  SOURCES damage_test.cc fixture_test.cc ledger_test.cc records_test.cc store_test.cc
  LIBRARIES takens_store)
target_compile_definitions(store_test PRIVATE TAKENS_STATE_FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.db")
