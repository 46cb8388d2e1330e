stowage_library(plugins PUBLIC stowage_framework PRIVATE PkgConfig::highway)
