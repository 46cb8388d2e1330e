find_package(simdjson 3 REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)

stowage_library(syntax PUBLIC stowage_model PRIVATE PkgConfig::highway simdjson::simdjson PkgConfig::yaml ZLIB::ZLIB
                Threads::Threads)
# It compiles all of Boost.JSON, and runs only to word an error.
set_source_files_properties(json_fault.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
