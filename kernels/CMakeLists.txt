halocell_embed(template_files */templates)

halocell_component(kernels
  SOURCES kernels.cpp
          bit_sliced/circuit_source.cpp bit_sliced/cpu_stepper.cpp
          common/cache.cpp common/host_compiler.cpp common/host_entry_points.cpp common/program.cpp
          fields/field_source.cpp fields/field_stepper.cpp
          reference/reference_stepper.cpp
          streamed/stream_arguments.cpp streamed/stream_source.cpp
          utility/host_task_runner.cpp utility/interleaving.cpp utility/peaks.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/template_files.cpp
  USES device plan)

if(HALOCELL_WITH_CUDA)
  target_sources(halocell_kernels PRIVATE common/cuda_kernels.cpp common/nvrtc.cpp)
  target_link_libraries(halocell_kernels PRIVATE CUDA::nvrtc)
  # CMake links the driver along with NVRTC, and a login node has none.
  target_link_options(halocell_kernels INTERFACE LINKER:--as-needed)
else()
  target_sources(halocell_kernels PRIVATE common/cuda_absent.cpp)
endif()
