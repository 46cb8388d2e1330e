stowage_library(report PUBLIC stowage_explain stowage_rebalance stowage_deploy)
include(html/assets.cmake)
