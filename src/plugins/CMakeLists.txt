stowage_library(plugins PUBLIC stowage_framework stowage_devices stowage_cpus PRIVATE PkgConfig::highway)
