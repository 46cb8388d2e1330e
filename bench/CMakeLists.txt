find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(stowage_bench ${sources})
target_include_directories(stowage_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(stowage_bench PRIVATE stowage_report benchmark::benchmark_main)

add_executable(make_dump tools/make_dump.cc awkward_shapes.cc dump.cc shapes.cc)
target_include_directories(make_dump PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(make_dump PRIVATE stowage_base)
