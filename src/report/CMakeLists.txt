stowage_library(report PUBLIC stowage_rehearsal stowage_rebalance stowage_deploy)
include(html/assets.cmake)
