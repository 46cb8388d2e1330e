stowage_library(cluster PUBLIC stowage_model)
