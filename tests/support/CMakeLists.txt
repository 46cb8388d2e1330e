stowage_library(test_support PUBLIC stowage_explain GTest::gmock)
target_include_directories(stowage_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(stowage_test_support PRIVATE -O0)
