find_package(SQLite3 REQUIRED)
gpugraph_test(store gpugraph_test_daemon gpugraph_model SQLite::SQLite3)
