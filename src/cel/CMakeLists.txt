pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)

stowage_library(cel PUBLIC stowage_model PRIVATE PkgConfig::re2)
