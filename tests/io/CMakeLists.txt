halocell_tests(io LABEL unit SOURCES checkpoint_test.cpp npy_fields_test.cpp npy_test.cpp ordinary_files_test.cpp reports_test.cpp rle3_test.cpp rle_test.cpp
  life_test.cpp macrocell_test.cpp mcell_test.cpp plaintext_test.cpp text_format_test.cpp USES io)
target_link_libraries(io_tests PRIVATE nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
