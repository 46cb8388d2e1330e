find_package(absl REQUIRED)

stowage_library(base PUBLIC Boost::headers fmt::fmt tl::expected PRIVATE absl::strings absl::time PkgConfig::highway)
