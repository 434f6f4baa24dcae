halocell_tests(base LABEL unit SOURCES atomic_file_test.cpp text_test.cpp USES base)
