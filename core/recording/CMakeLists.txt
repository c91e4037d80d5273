add_subdirectory(journal)
gpugraph_library(ledger PUBLIC gpugraph_findings gpugraph_journal gpugraph_native
  PRIVATE gpugraph_diff)
