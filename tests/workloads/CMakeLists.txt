halocell_tests(workloads LABEL unit SOURCES vlasov_bits_test.cpp vlasov_forecast_test.cpp vlasov_physics_test.cpp USES workloads)

halocell_tests(division LABEL unit SOURCES divide_test.cpp divide_forecast_test.cpp USES workloads)
target_link_libraries(division_tests PRIVATE gmp)

halocell_tests(divide_command LABEL system SOURCES divide_command_test.cpp ../system/program.cpp USES comm)
add_dependencies(divide_command_tests halocell)

halocell_tests(elements LABEL unit SOURCES elements_test.cpp elements_forecast_test.cpp elements_mesh_test.cpp USES workloads)
target_link_libraries(elements_tests PRIVATE Eigen3::Eigen)
target_compile_definitions(elements_tests PRIVATE HALOCELL_WITH_CUDA=$<BOOL:${HALOCELL_WITH_CUDA}>)

halocell_tests(elements_command LABEL system SOURCES elements_command_test.cpp ../system/program.cpp USES comm)
add_dependencies(elements_command_tests halocell)

halocell_tests(vlasov LABEL system
  SOURCES vlasov_command_test.cpp vlasov_job_test.cpp ../jobs/job_test.cpp ../system/program.cpp
  USES jobs)
add_dependencies(vlasov_tests halocell)
set_source_files_properties(../system/program.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_PROGRAM="$<TARGET_FILE:halocell>")
