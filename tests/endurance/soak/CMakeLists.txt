gpugraph_program(gpugraph-soak gpugraph_test_daemon)
target_compile_options(gpugraph-soak PRIVATE -O0)

add_test(NAME Soak.RunsBriefly COMMAND gpugraph-soak --rehearse)
