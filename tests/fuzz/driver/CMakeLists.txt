if(GPUGRAPH_FUZZERS)
  gpugraph_program(gpugraph-fuzz gpugraph_fuzz_targets)
  target_link_options(gpugraph-fuzz PRIVATE -fsanitize=fuzzer)
endif()
