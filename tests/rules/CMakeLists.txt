halocell_tests(rules LABEL unit SOURCES catalogue_test.cpp rule_file_test.cpp dimensions_test.cpp field_program_test.cpp guarded_code_test.cpp larger_than_life_test.cpp life_like_test.cpp USES rules)
