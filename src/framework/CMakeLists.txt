stowage_library(framework PUBLIC stowage_cluster stowage_formats PRIVATE PkgConfig::highway)
