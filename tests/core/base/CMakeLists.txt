gpugraph_test(base gpugraph_base)
