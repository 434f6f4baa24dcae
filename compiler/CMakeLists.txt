halocell_component(compiler
  SOURCES bitblast/row_arithmetic.cpp bitblast/row_program.cpp bitblast/signals.cpp bitblast/word_program.cpp
          diagram/diagram_check.cpp diagram/interner.cpp diagram/layered_diagram.cpp
          ir/field.cpp ir/field_program.cpp ir/field_rule.cpp ir/lowering.cpp ir/parameters.cpp ir/rule.cpp
          logic/adder_trees.cpp logic/candidate.cpp logic/circuit.cpp logic/circuit_cost.cpp logic/gate_search.cpp
          logic/resubstitution.cpp logic/rule_compiler.cpp logic/synthesis.cpp logic/truth_table.cpp
  USES base)
