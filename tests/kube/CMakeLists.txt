pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib>=0.11)

add_library(kube_test_server STATIC support/test_server.cc)
target_include_directories(kube_test_server PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kube_test_server PUBLIC stowage_kube PRIVATE PkgConfig::httplib)
target_compile_options(kube_test_server PRIVATE -O0)

stowage_test(kube kube_test_server)
