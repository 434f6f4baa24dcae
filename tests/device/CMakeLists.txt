halocell_tests(device LABEL unit SOURCES device_test.cpp USES device)
