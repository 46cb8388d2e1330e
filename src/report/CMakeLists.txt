stowage_library(report PUBLIC stowage_schedule stowage_rebalance stowage_deploy)
include(html/assets.cmake)
