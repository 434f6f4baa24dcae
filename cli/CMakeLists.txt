halocell_component(cli SOURCES check_command.cpp console.cpp device_options.cpp run_command.cpp settings.cpp USES driver)
target_link_libraries(halocell_cli PRIVATE Boost::program_options nlohmann_json::nlohmann_json)

add_executable(halocell main.cpp)
target_link_libraries(halocell PRIVATE halocell::cli)
target_compile_definitions(halocell PRIVATE HALOCELL_VERSION="${PROJECT_VERSION}")
set_target_properties(halocell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
