halocell_tests(driver LABEL unit SOURCES run_test.cpp setup_test.cpp USES driver)
