find_package(absl REQUIRED)
find_package(CURL 7.82 REQUIRED)

stowage_library(kube PUBLIC stowage_decode Threads::Threads PRIVATE absl::strings CURL::libcurl)
target_compile_definitions(stowage_kube PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")
