halocell_component(cli
  SOURCES console.cpp settings.cpp
          commands/bench_command.cpp commands/calibrate_command.cpp commands/check_command.cpp
          commands/gather_command.cpp commands/info_command.cpp commands/predict_command.cpp commands/rules_command.cpp
          commands/run_command.cpp commands/run_summary.cpp commands/scaling_command.cpp commands/status_command.cpp
          commands/submit_command.cpp commands/sweep_command.cpp commands/tune_command.cpp commands/validate_command.cpp
          options/allocation_options.cpp options/device_options.cpp options/job_options.cpp options/machine_options.cpp
          options/passed_flags.cpp options/report_options.cpp options/rule_options.cpp options/run_options.cpp
          options/site_options.cpp
  USES jobs measure)
target_link_libraries(halocell_cli PRIVATE Boost::program_options)

add_executable(halocell main.cpp)
target_link_libraries(halocell PRIVATE halocell::cli)
set_source_files_properties(main.cpp commands/info_command.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_VERSION="${PROJECT_VERSION}")
set_target_properties(halocell PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
