find_package(CLI11 2 REQUIRED)

stowage_library(cli PUBLIC stowage_report stowage_live PRIVATE CLI11::CLI11)
# CLI11 is slow to compile, and runs once. But not -O0: the linker would take its copies of std::string for everyone.
set_source_files_properties(parser.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>
                                                 COMPILE_DEFINITIONS STOWAGE_VERSION="${PROJECT_VERSION}")

add_executable(stowage main.cc)
target_link_libraries(stowage PRIVATE stowage_cli)
