# One program for each folder of the source, in build/tests. A test's suite says what it needs:
#   Gpu*   a GPU; skipped where there is none
#   Long*  minutes or gigabytes; run only by scripts/test --long

find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# Tests spend their time in the library, and compile twice as fast like this.
add_compile_options(-O0)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

set(HALOCELL_TEST_CACHE ${PROJECT_BINARY_DIR}/kernel-cache CACHE PATH "Where the tests keep compiled kernels")

add_subdirectory(support)

# halocell_tests(<name> LABEL unit|system SOURCES <file>... USES <folder>...)
# Unit tests also run under the sanitizers. System tests start programs.
function(halocell_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "LABEL" "SOURCES;USES")
  add_executable(${name}_tests ${tests_SOURCES})
  list(TRANSFORM tests_USES PREPEND halocell::)
  target_link_libraries(${name}_tests PRIVATE ${tests_USES} halocell_test_support GTest::gmock_main)
  set(cache HALOCELL_CACHE=${HALOCELL_TEST_CACHE})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -Long*
    PROPERTIES LABELS ${tests_LABEL} TIMEOUT 600 ENVIRONMENT ${cache})
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER Long*
    PROPERTIES LABELS long TIMEOUT 3600 RUN_SERIAL ON ENVIRONMENT ${cache})
  if(tests_LABEL STREQUAL unit)
    add_dependencies(unit_tests ${name}_tests)
  endif()
endfunction()

add_custom_target(unit_tests)

# Open MPI 4 and 5 must be told to run as root, and with more ranks than cores. Other MPIs ignore all this.
set(mpi_environment
  HALOCELL_CACHE=${HALOCELL_TEST_CACHE}
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none)

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
list(TRANSFORM folders REPLACE /CMakeLists.txt "")
list(REMOVE_ITEM folders support)
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()
