halocell_tests(jobs LABEL unit SOURCES campaign_test.cpp script_test.cpp sizing_test.cpp USES jobs device)

halocell_tests(submit LABEL system
  SOURCES attempt_test.cpp cluster_test.cpp job_inputs_test.cpp job_test.cpp local_sweep_test.cpp
    submit_campaign_test.cpp submit_test.cpp ../system/program.cpp
  USES jobs)
add_dependencies(submit_tests halocell faulty_disk)
target_compile_definitions(submit_tests PRIVATE HALOCELL_FAULTY_DISK="$<TARGET_FILE:faulty_disk>")
set_source_files_properties(../system/program.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_PROGRAM="$<TARGET_FILE:halocell>")
