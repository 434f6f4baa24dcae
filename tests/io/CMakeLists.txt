file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
halocell_tests(io LABEL unit SOURCES ${sources} USES io)
target_link_libraries(io_tests PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
