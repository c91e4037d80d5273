gpugraph_library(outline PUBLIC gpugraph_fold)
