halocell_component(rules
  SOURCES circuit.cpp counting_circuit.cpp gate_search.cpp life_like.cpp rule.cpp truth_table.cpp
  USES base)
