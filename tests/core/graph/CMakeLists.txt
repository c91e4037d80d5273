gpugraph_test(graph gpugraph_graph)
