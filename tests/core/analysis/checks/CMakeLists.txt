gpugraph_test(checks gpugraph_checks gpugraph_ordering gpugraph_dot_dump gpugraph_graph_file)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/findings.md ${PROJECT_BINARY_DIR}/share/findings.md
  SYMBOLIC)
