halocell_tests(plan LABEL unit SOURCES box_tree_test.cpp geometry_test.cpp plan_test.cpp USES plan)
