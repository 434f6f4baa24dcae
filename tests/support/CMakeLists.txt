file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(halocell_test_support STATIC ${sources})
target_link_libraries(halocell_test_support PUBLIC halocell::device halocell::plan halocell::rules GTest::gmock)
target_compile_definitions(halocell_test_support PRIVATE HALOCELL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
