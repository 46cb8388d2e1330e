cmake_minimum_required(VERSION 3.22)
project(Stowage VERSION 0.1.0 DESCRIPTION "A scheduler and rebalancer for Kubernetes" LANGUAGES CXX)

option(STOWAGE_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(STOWAGE_WERROR "Treat warnings as errors" OFF)
set(STOWAGE_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

include(cmake/Toolchain.cmake)
include(cmake/Folders.cmake)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(fmt 9 REQUIRED)
find_package(tl-expected REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy>=1.0.3)

stowage_add_subdirectories(src)

if(STOWAGE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(fuzz)
endif()

include(cmake/Install.cmake)
