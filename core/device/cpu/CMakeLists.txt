gpugraph_library(cpu_device PUBLIC gpugraph_device)
# As on the GPU, so that both devices give the same bits.
target_compile_options(gpugraph_cpu_device PRIVATE -ffp-contract=off)
