find_package(ZLIB REQUIRED)

stowage_test(formats stowage_test_support ZLIB::ZLIB)
