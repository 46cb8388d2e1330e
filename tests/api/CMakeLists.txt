stowage_test(api Stowage::Stowage)

# Here so that the warnings and the linter reach it. tests/cli builds it against an installed copy.
add_executable(keep_headroom ${PROJECT_SOURCE_DIR}/examples/plugin/keep_headroom.cc)
target_link_libraries(keep_headroom PRIVATE Stowage::Stowage)
