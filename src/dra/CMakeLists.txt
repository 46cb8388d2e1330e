stowage_library(dra PUBLIC stowage_framework stowage_cel)
