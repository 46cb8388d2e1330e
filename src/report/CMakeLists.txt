stowage_library(report PUBLIC stowage_schedule $<TARGET_NAME_IF_EXISTS:stowage_rebalance> $<TARGET_NAME_IF_EXISTS:stowage_deploy>)
