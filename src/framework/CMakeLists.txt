stowage_library(framework PUBLIC stowage_cluster stowage_decode PRIVATE PkgConfig::highway)
