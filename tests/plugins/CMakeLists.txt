stowage_test(plugins stowage_test_support PkgConfig::highway)
