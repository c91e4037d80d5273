gpugraph_library(test_support PUBLIC gpugraph_plan GTest::gmock rapidcheck)
target_compile_options(gpugraph_test_support PRIVATE -O0)

# Tests find their data beside the programs, so that they also run from a bundle.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/share/examples SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/tests/data ${PROJECT_BINARY_DIR}/share/data SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/deploy ${PROJECT_BINARY_DIR}/share/deploy SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/findings.md ${PROJECT_BINARY_DIR}/share/findings.md
  SYMBOLIC)
