file(GLOB api_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
list(REMOVE_ITEM api_sources parameters_test.cpp)
halocell_tests(api LABEL unit SOURCES ${api_sources} USES halocell)
# These spend their time in the compiler.
halocell_tests(parameters LABEL system SOURCES parameters_test.cpp USES halocell)

if(NOT HALOCELL_WITH_MPI)
  return()
endif()

# This copy gives clang-tidy its flags. The tests below build it as a project of its own.
add_executable(two_temperatures ${PROJECT_SOURCE_DIR}/examples/library/two_temperatures.cpp)
target_link_libraries(two_temperatures PRIVATE halocell::halocell)

foreach(way Folder Package)
  add_test(NAME Installed.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${way} ${PROJECT_BINARY_DIR})
  set_tests_properties(Installed.${way} PROPERTIES LABELS system TIMEOUT 600 SKIP_RETURN_CODE 77
    ENVIRONMENT "${mpi_environment}" RESOURCE_LOCK install_manifest)
endforeach()
