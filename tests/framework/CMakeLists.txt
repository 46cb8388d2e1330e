stowage_test(framework stowage_test_support PkgConfig::highway)
