halocell_tests(report LABEL unit SOURCES report_test.cpp USES report)
