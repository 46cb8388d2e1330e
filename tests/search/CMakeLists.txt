stowage_test(search stowage_report stowage_test_support)
target_sources(search_test PRIVATE ../rebalance/scenario.cc)
