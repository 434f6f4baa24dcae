halocell_tests(simulation LABEL unit
  SOURCES background_checkpoint_test.cpp balancer_test.cpp field_rule_test.cpp going_on_test.cpp measurement_test.cpp
          physics_test.cpp pictures_test.cpp resume_test.cpp run_test.cpp running_means_test.cpp setup_test.cpp unbounded_test.cpp
  USES jobs)
target_link_libraries(simulation_tests PRIVATE PNG::PNG)

# These spend their time in the compiler or in many samples, which the sanitizers would only lengthen.
halocell_tests(fields LABEL system
  SOURCES coverage_test.cpp field_layout_test.cpp field_physics_test.cpp finite_rule_test.cpp gates_test.cpp
          moving_cuts_test.cpp rule_mistakes_test.cpp surfaces_test.cpp word_draws_test.cpp USES simulation test_rig)
