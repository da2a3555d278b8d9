pkg_check_modules(STORE REQUIRED IMPORTED_TARGET sqlite3 libxxhash>=0.8)

takens_library(store
  SOURCES checkpoint_account.cc database.cc directory_lock.cc ledger.cc records.cc replayer.cc restore.cc salvage.cc
    state_file.cc store.cc writer.cc
  PUBLIC takens_engine
  PRIVATE takens_text fmt::fmt PkgConfig::STORE)
