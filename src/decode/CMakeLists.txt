stowage_library(decode PUBLIC stowage_syntax)
