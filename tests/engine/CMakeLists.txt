# The tests of comm/ make the same checks, on several ranks.
add_library(halocell_test_rig STATIC rig.cpp naive_seams.cpp quiet_twins.cpp)
add_library(halocell::test_rig ALIAS halocell_test_rig)
target_link_libraries(halocell_test_rig PUBLIC halocell::measure halocell_test_support)

halocell_tests(engine LABEL unit SOURCES analyses_test.cpp dimensions_test.cpp mcell_games_test.cpp narrow_streams_test.cpp replicas_test.cpp rule_families_test.cpp engine_test.cpp streamed_test.cpp USES test_rig)
# These spend their time in the compiler.
halocell_tests(skipping LABEL system SOURCES skipping_test.cpp USES test_rig)
