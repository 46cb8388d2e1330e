stowage_library(search PUBLIC stowage_base Threads::Threads)
