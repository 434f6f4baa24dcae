halocell_tests(tune LABEL unit SOURCES search_test.cpp USES tune)
