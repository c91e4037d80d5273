gpugraph_library(devices
  PUBLIC gpugraph_records
  PRIVATE gpugraph_cpu_device gpugraph_nvml gpugraph_selection)
