halocell_component(io
  SOURCES checkpoint_file.cpp checkpoint_paths.cpp checkpoint_pattern.cpp run_identity.cpp
          file_mark.cpp golly_grid.cpp hdf5.cpp npy_reader.cpp npy_writer.cpp open_pattern.cpp path_lock.cpp png.cpp
          record_json.cpp record_reader.cpp rle_header.cpp rle_reader.cpp rle_writer.cpp stats_file.cpp text_reader.cpp
          life.cpp macrocell.cpp mcell.cpp mcell_settings.cpp plaintext.cpp quadtree.cpp run_reader.cpp spans.cpp
          text_format.cpp checkpoint_cells.cpp colour_map.cpp npy_field_reader.cpp npy_file.cpp xdmf.cpp
          checkpoint_parts.cpp provenance.cpp
  USES plan)
target_link_libraries(halocell_io PUBLIC HDF5::HDF5 MPI::MPI_CXX PRIVATE PNG::PNG ZLIB::ZLIB)
