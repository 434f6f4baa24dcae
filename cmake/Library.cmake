# The shared library. Four folders implement include/halocell, and nothing else is exported.

add_library(halocell_api SHARED
  $<TARGET_OBJECTS:halocell_simulation> $<TARGET_OBJECTS:halocell_workloads> $<TARGET_OBJECTS:halocell_measure>
  $<TARGET_OBJECTS:halocell_jobs>)
add_library(halocell::halocell ALIAS halocell_api)
target_include_directories(halocell_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(halocell_api PUBLIC cxx_std_20)
target_link_libraries(halocell_api PRIVATE halocell::jobs)
if(HALOCELL_WITH_MPI)
  target_link_libraries(halocell_api PUBLIC MPI::MPI_CXX)
else()
  target_compile_definitions(halocell_api INTERFACE HALOCELL_WITH_MPI=0)
endif()
target_link_options(halocell_api PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
set_target_properties(halocell_api PROPERTIES LINKER_LANGUAGE CXX
  OUTPUT_NAME halocell EXPORT_NAME halocell VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
