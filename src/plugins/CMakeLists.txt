stowage_library(plugins PUBLIC stowage_framework stowage_gangs PRIVATE PkgConfig::highway)
