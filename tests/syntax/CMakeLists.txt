find_package(ZLIB REQUIRED)

stowage_test(syntax stowage_test_support ZLIB::ZLIB)
