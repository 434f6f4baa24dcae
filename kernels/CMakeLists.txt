halocell_embed(skeleton_files skeletons)

halocell_component(kernels
  SOURCES cache.cpp circuit_source.cpp field_source.cpp field_stepper.cpp kernels.cpp program.cpp stream_arguments.cpp
          stream_source.cpp yardsticks.cpp ${CMAKE_CURRENT_BINARY_DIR}/skeleton_files.cpp
          host/compiler.cpp host/cpu_stepper.cpp host/host_entry_points.cpp host/host_task_runner.cpp
          host/interleaving.cpp host/reference_stepper.cpp
  USES device plan)

if(HALOCELL_WITH_CUDA)
  target_sources(halocell_kernels PRIVATE cuda/cuda_kernels.cpp cuda/nvrtc.cpp)
  target_link_libraries(halocell_kernels PRIVATE CUDA::nvrtc)
  # CMake links the driver along with NVRTC, and a login node has none.
  target_link_options(halocell_kernels INTERFACE LINKER:--as-needed)
else()
  target_sources(halocell_kernels PRIVATE cuda/absent.cpp)
endif()
