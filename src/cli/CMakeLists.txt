find_package(CLI11 2 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(stowage ${sources})
target_link_libraries(stowage PRIVATE stowage_report stowage_live CLI11::CLI11)
set_source_files_properties(parser.cc PROPERTIES COMPILE_DEFINITIONS STOWAGE_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O0)
