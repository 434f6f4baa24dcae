# What a study needs beyond stepping, tested through the program.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
halocell_tests(study LABEL system SOURCES ${sources} ../system/program.cpp USES io)
target_link_libraries(study_tests PRIVATE nlohmann_json::nlohmann_json GIF::GIF PNG::PNG)
add_dependencies(study_tests halocell)
set_source_files_properties(../system/program.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_PROGRAM="$<TARGET_FILE:halocell>")
