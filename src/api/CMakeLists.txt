# The public library. The engine is linked into it and hidden, so its users need none of our dependencies.
add_library(stowage_api SHARED api.cc user_plugin.cc)
add_library(Stowage::Stowage ALIAS stowage_api)
target_link_libraries(stowage_api PRIVATE stowage_cli)
target_link_options(stowage_api PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(stowage_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(stowage_api PUBLIC cxx_std_20)
set_target_properties(stowage_api PROPERTIES OUTPUT_NAME stowage EXPORT_NAME Stowage VERSION ${PROJECT_VERSION} SOVERSION 0)
