halocell_component(cli GLUE USES jobs WITHOUT main.cpp)
target_link_libraries(halocell_cli PRIVATE Boost::program_options)

# It has the library linked in, so that it is one file.
add_executable(halocell main.cpp)
target_link_libraries(halocell PRIVATE halocell::cli)
set_target_properties(halocell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
