halocell_embed(library_files library)

halocell_component(rules
  SOURCES built_in.cpp catalogue.cpp named_rules.cpp
          cpp/guard_expressions.cpp cpp/guard_variables.cpp cpp/guarded_code.cpp cpp/neighbour_reads.cpp cpp/outline.cpp
          cpp/program_reader.cpp cpp/tokens.cpp
          golly/background.cpp golly/colours.cpp golly/rule_file.cpp golly/rule_text.cpp golly/rule_tree.cpp
          golly/table_diagram.cpp golly/table_matcher.cpp golly/transition_table.cpp
          physics/domany_kinzel.cpp physics/forest_fire.cpp physics/ising.cpp physics/lattice_gas.cpp
          strings/count_list.cpp strings/families.cpp strings/larger_than_life.cpp strings/life_like.cpp
          strings/life_like_parser.cpp strings/map_string.cpp strings/running_sums.cpp strings/totalistic_3d.cpp
          strings/wolfram.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/library_files.cpp
  USES compiler)
