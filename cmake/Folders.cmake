# One target for each folder, so that the linker keeps the layers apart.

# Adds each folder under `parent` that has a CMakeLists.txt.
function(stowage_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list IN LISTS lists)
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# A target's sources compile as one unit, which takes a fraction of the time that they would apart. But Highway compiles
# a kernel file once for each CPU by including it again, so those must stand alone.
function(stowage_keep_kernels_apart)
  set(kernels ${ARGN})
  list(FILTER kernels INCLUDE REGEX "_kernels\\.cc$")
  set_source_files_properties(${kernels} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# Makes the library stowage_<name> from the sources in and below this folder. The other arguments go to
# target_link_libraries.
function(stowage_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(stowage_${name} STATIC ${sources})
  target_include_directories(stowage_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(stowage_${name} ${ARGN})
  stowage_keep_kernels_apart(${sources})
endfunction()

# Makes the test program <name>_test from this folder's sources, linked to the libraries that follow.
# It runs from the root of the repository.
function(stowage_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock GTest::gtest_main)
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_options(${name}_test PRIVATE -O0)  # Tests spend their time in the libraries.
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_dependencies(unit_tests ${name}_test)
endfunction()
