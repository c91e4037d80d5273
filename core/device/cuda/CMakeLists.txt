add_subdirectory(compiler)
add_subdirectory(driver)
add_subdirectory(meter)
pkg_check_modules(dwarf REQUIRED IMPORTED_TARGET libdw libelf)
gpugraph_library(cuda_device PUBLIC gpugraph_cuda_driver gpugraph_meter gpugraph_device
  PRIVATE PkgConfig::dwarf)
gpugraph_fatbin(gpugraph_cuda_device builtin builtin_kernels.cu
  "../builtin_kernels.h;../survey_kernel.h;../../base/checksum.h;../../base/small_float.h;../../capsule/tally.h"
  -fmad=false)
