takens_unit_test(store
  SOURCES backup_test.cc damage_test.cc forget_test.cc journal_page_test.cc ledger_test.cc memory_limit_test.cc
    sleep_faults_test.cc sleep_test.cc store_test.cc stream_limit_test.cc upgrade_test.cc
  LIBRARIES takens_store PkgConfig::XXHASH sqlite3)
target_compile_definitions(store_test PRIVATE
  TAKENS_STATE_FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.db"
  TAKENS_FULL_STATE_FIXTURE="${PROJECT_SOURCE_DIR}/tests/fixtures/format-1/state.db")
