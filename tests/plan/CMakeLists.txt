halocell_tests(plan LABEL unit SOURCES geometry_test.cpp plan_test.cpp USES plan)
