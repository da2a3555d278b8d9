pkg_check_modules(STORE REQUIRED IMPORTED_TARGET sqlite3)

takens_library(store
  SOURCES backup_file.cc backup_reader.cc checkpoint_account.cc copy_rows.cc database.cc directory_lock.cc
    journal_page.cc ledger.cc open.cc replayer.cc restore.cc sleeper_shelf.cc state_file.cc statement.cc store.cc writer.cc
  PUBLIC takens_engine
  PRIVATE takens_format1 takens_text fmt::fmt PkgConfig::STORE)
