stowage_test(api Stowage::Stowage)

# Here so that the warnings and the linter reach them. tests/cli builds them against an installed copy.
foreach(example keep_headroom headroom_scheduler)
  add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/plugin/${example}.cc)
  target_link_libraries(${example} PRIVATE Stowage::Stowage)
endforeach()

# The end-to-end tests run it.
add_executable(touchy_scheduler programs/touchy_scheduler.cc)
target_link_libraries(touchy_scheduler PRIVATE Stowage::Stowage)
add_dependencies(unit_tests touchy_scheduler)
