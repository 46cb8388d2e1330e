# Builds outside Stowage's tree, against an installed Stowage.
cmake_minimum_required(VERSION 3.22)
project(KeepHeadroom LANGUAGES CXX)

find_package(Stowage REQUIRED)

add_executable(keep_headroom keep_headroom.cc)
target_link_libraries(keep_headroom PRIVATE Stowage::Stowage)

add_executable(headroom_scheduler headroom_scheduler.cc)
target_link_libraries(headroom_scheduler PRIVATE Stowage::Stowage)
