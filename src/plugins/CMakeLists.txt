stowage_library(plugins PUBLIC stowage_dra stowage_gangs PRIVATE PkgConfig::highway)
