find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
gpugraph_library(store
  PUBLIC gpugraph_contexts
  PRIVATE gpugraph_saved_snapshot SQLite::SQLite3 ZLIB::ZLIB)
