gpugraph_library(meter PUBLIC gpugraph_cuda_driver)
gpugraph_fatbin(gpugraph_meter patch patch.cu table.h --compile-as-tools-patch)
