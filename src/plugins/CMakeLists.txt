stowage_library(plugins PUBLIC stowage_framework stowage_devices $<TARGET_NAME_IF_EXISTS:stowage_cpus> PRIVATE PkgConfig::highway)
