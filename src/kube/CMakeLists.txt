find_package(CURL 7.77 REQUIRED)

stowage_library(kube PUBLIC stowage_decode Threads::Threads PRIVATE CURL::libcurl)
target_compile_definitions(stowage_kube PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")
