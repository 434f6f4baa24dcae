halocell_component(io
  SOURCES golly_grid.cpp npy_reader.cpp npy_writer.cpp pattern.cpp png.cpp record_json.cpp record_reader.cpp
          rle_header.cpp rle_reader.cpp rle_writer.cpp text_reader.cpp
  USES plan)
target_link_libraries(halocell_io PRIVATE PNG::PNG ZLIB::ZLIB)
