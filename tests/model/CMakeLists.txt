halocell_tests(model LABEL unit
  SOURCES algebra_test.cpp choice_test.cpp field_estimate_test.cpp fit_test.cpp grade_test.cpp likely_time_test.cpp profile_test.cpp
    published_test.cpp replay_test.cpp
  USES report)
target_link_libraries(model_tests PRIVATE nlohmann_json::nlohmann_json)

halocell_tests(simgrid LABEL system SOURCES simgrid_test.cpp USES model)
