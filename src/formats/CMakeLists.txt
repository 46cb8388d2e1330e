find_package(simdjson 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

stowage_library(formats PUBLIC stowage_model PRIVATE PkgConfig::highway simdjson::simdjson PkgConfig::yaml ZLIB::ZLIB)
