halocell_component(io
  SOURCES hdf5.cpp open_pattern.cpp provenance.cpp
          arrays/npy_field_reader.cpp arrays/npy_file.cpp arrays/npy_reader.cpp arrays/npy_writer.cpp arrays/xdmf.cpp
          checkpoint/checkpoint_cells.cpp checkpoint/checkpoint_file.cpp checkpoint/checkpoint_parts.cpp
          checkpoint/checkpoint_paths.cpp checkpoint/checkpoint_pattern.cpp checkpoint/path_lock.cpp
          checkpoint/run_identity.cpp
          images/colour_map.cpp images/png.cpp
          patterns/golly_grid.cpp patterns/life.cpp patterns/macrocell.cpp patterns/mcell.cpp
          patterns/mcell_settings.cpp patterns/plaintext.cpp patterns/quadtree.cpp patterns/rle_header.cpp
          patterns/rle_reader.cpp patterns/rle_writer.cpp patterns/run_reader.cpp patterns/spans.cpp
          patterns/text_format.cpp patterns/text_reader.cpp
          record/file_mark.cpp record/record_json.cpp record/record_reader.cpp record/stats_file.cpp
  USES plan rules)
target_link_libraries(halocell_io PUBLIC HDF5::HDF5 MPI::MPI_CXX PRIVATE PNG::PNG ZLIB::ZLIB)
