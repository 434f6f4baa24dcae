halocell_tests(system LABEL system
  SOURCES checkpoint_test.cpp console_test.cpp dimensions_test.cpp fault_test.cpp golly_files_test.cpp golly_test.cpp
          model_commands_test.cpp options_test.cpp program.cpp ranks_test.cpp
          info_test.cpp golly_rules_test.cpp physics_test.cpp rule_files_test.cpp run_command_test.cpp examples_test.cpp speed_commands_test.cpp
          site_test.cpp skipping_test.cpp sparing_test.cpp rule_strings_test.cpp
  USES cli)
target_link_libraries(system_tests PRIVATE nlohmann_json::nlohmann_json PNG::PNG)
add_dependencies(system_tests halocell)
set_source_files_properties(program.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_PROGRAM="$<TARGET_FILE:halocell>")

add_library(held_clock MODULE held_clock.cpp)
add_dependencies(system_tests held_clock)
target_compile_definitions(system_tests PRIVATE HALOCELL_HELD_CLOCK="$<TARGET_FILE:held_clock>")

add_library(faulty_disk MODULE faulty_disk.cpp)
add_dependencies(system_tests faulty_disk)
target_compile_definitions(system_tests PRIVATE HALOCELL_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")
