halocell_component(engine
  SOURCES block.cpp cell_access.cpp field_sums.cpp live_box.cpp measurements.cpp multi_device_graph.cpp phase_timer.cpp
          simulation.cpp tile_service.cpp tile_sums.cpp trace.cpp
  USES comm kernels)

if(HALOCELL_WITH_CUDA)
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(NVTX_INCLUDE_DIR)
    target_include_directories(halocell_engine SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
    set_source_files_properties(trace.cpp PROPERTIES COMPILE_DEFINITIONS HALOCELL_NVTX)
  endif()
endif()
