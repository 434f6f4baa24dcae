halocell_tests(workloads LABEL unit SOURCES vlasov_bits_test.cpp vlasov_forecast_test.cpp vlasov_physics_test.cpp USES workloads)

halocell_tests(division LABEL unit SOURCES divide_test.cpp divide_forecast_test.cpp USES workloads)
target_link_libraries(division_tests PRIVATE gmp)

halocell_tests(divide_command LABEL system SOURCES divide_command_test.cpp ../system/program.cpp USES comm)
add_dependencies(divide_command_tests halocell)

halocell_tests(vlasov LABEL system
  SOURCES vlasov_command_test.cpp vlasov_job_test.cpp ../jobs/job_test.cpp ../system/program.cpp
  USES jobs)
add_dependencies(vlasov_tests halocell)
set_source_files_properties(../system/program.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_PROGRAM="$<TARGET_FILE:halocell>")
