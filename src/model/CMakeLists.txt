stowage_library(model PUBLIC stowage_base)
