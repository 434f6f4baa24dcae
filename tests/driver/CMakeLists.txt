halocell_tests(driver LABEL unit SOURCES resume_test.cpp run_test.cpp setup_test.cpp USES driver)
