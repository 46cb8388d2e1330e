find_package(OpenSSL 3 REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib>=0.11)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core>=1.0)

stowage_library(live PUBLIC stowage_kube stowage_rebalance
                PRIVATE OpenSSL::SSL PkgConfig::httplib PkgConfig::prometheus)
target_compile_definitions(stowage_live PRIVATE STOWAGE_VERSION="${PROJECT_VERSION}")
