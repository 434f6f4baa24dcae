halocell_component(io USES plan rules)
target_link_libraries(halocell_io PUBLIC HDF5::HDF5 halocell_mpi PRIVATE GIF::GIF PNG::PNG TIFF::TIFF ZLIB::ZLIB
  ${CMAKE_DL_LIBS})
