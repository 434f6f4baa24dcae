halocell_tests(compiler LABEL unit SOURCES circuit_test.cpp rule_compiler_test.cpp two_input_circuit_test.cpp two_row_column_test.cpp
  USES rules)
