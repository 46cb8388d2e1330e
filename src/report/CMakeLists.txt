stowage_library(report PUBLIC stowage_rehearsal stowage_status stowage_deploy)
include(html/assets.cmake)
