gpugraph_test(plan gpugraph_plan)
