halocell_component(comm USES device WITHOUT "nccl_|mpi_session")
target_link_libraries(halocell_comm PUBLIC halocell_mpi)
target_sources(halocell_comm PRIVATE $<IF:$<BOOL:${HALOCELL_WITH_MPI}>,mpi_session.cpp,mpi_session_absent.cpp>)

if(HALOCELL_WITH_NCCL)
  # NCCL is loaded when a run needs it: from the library path, or else from where it was found here.
  cmake_path(GET NCCL_LIBRARY PARENT_PATH nccl_folder)
  target_sources(halocell_comm PRIVATE transports/nccl_transport.cpp)
  target_include_directories(halocell_comm SYSTEM PRIVATE ${NCCL_INCLUDE_DIR})
  set_source_files_properties(transports/nccl_transport.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_NCCL_FOLDER="${nccl_folder}")
else()
  target_sources(halocell_comm PRIVATE transports/nccl_absent.cpp)
endif()
