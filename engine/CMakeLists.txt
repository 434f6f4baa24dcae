halocell_component(engine USES comm kernels)

if(HALOCELL_WITH_CUDA)
  find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(NVTX_INCLUDE_DIR)
    target_include_directories(halocell_engine SYSTEM PRIVATE ${NVTX_INCLUDE_DIR})
    target_compile_definitions(halocell_engine PRIVATE HALOCELL_NVTX)
  endif()
endif()
