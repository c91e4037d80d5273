set(gpugraph_pch rpc)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
find_package(ZLIB REQUIRED)
gpugraph_library(collector PUBLIC gpugraph_client gpugraph_ledger gpugraph_recording gpugraph_ring
  PRIVATE gpugraph_capsule PkgConfig::dw ZLIB::ZLIB)
