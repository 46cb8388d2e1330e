stowage_library(deploy PUBLIC stowage_schedule)
