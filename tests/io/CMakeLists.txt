halocell_tests(io LABEL unit SOURCES checkpoint_test.cpp npy_test.cpp reports_test.cpp rle_test.cpp USES io)
target_link_libraries(io_tests PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
