stowage_library(plugins PUBLIC stowage_framework stowage_devices PRIVATE PkgConfig::highway)
