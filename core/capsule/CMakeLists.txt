pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
gpugraph_library(capsule PUBLIC gpugraph_findings gpugraph_model
  PRIVATE gpugraph_plan gpugraph_saved_snapshot PkgConfig::zstd)
