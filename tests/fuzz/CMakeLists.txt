# scripts/fuzz runs each NAME_fuzz.cpp under libFuzzer. Here it is a test on seeds/NAME, and on mutations of those.

add_library(fuzz_replay OBJECT replay.cpp)
target_link_libraries(fuzz_replay PUBLIC halocell::workloads halocell_test_support)

file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_fuzz.cpp)
list(TRANSFORM targets REPLACE _fuzz.cpp "")
foreach(name IN LISTS targets)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_link_libraries(${name}_fuzz PRIVATE fuzz_replay)
  add_test(NAME Fuzz.${name} COMMAND ${name}_fuzz ${CMAKE_CURRENT_SOURCE_DIR}/seeds/${name})
  set_tests_properties(Fuzz.${name} PROPERTIES LABELS unit TIMEOUT 600)
  add_dependencies(unit_tests ${name}_fuzz)
endforeach()
