stowage_library(base PUBLIC Boost::headers fmt::fmt tl::expected PRIVATE PkgConfig::highway)
