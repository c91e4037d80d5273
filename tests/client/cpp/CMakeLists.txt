gpugraph_test(client gpugraph_client)
