gpugraph_test(client gpugraph_client)
add_dependencies(client_test gpugraphd)
