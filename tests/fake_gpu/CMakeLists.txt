# Stand-ins for the CUDA driver, NVRTC and NCCL, which a program takes if their folder is on its LD_LIBRARY_PATH.
if(NOT HALOCELL_WITH_NCCL)
  return()
endif()

function(stand_in name version)
  add_library(fake_${name} SHARED ${ARGN})
  set_target_properties(fake_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(fake_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(fake_${name} SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${NCCL_INCLUDE_DIR})
  target_compile_options(fake_${name} PRIVATE -O2)
endfunction()

stand_in(cuda 1 devices.cpp kernels.cpp queue.cpp settings.cpp streams.cpp)
stand_in(nccl 2 nccl.cpp)
target_link_libraries(fake_nccl PRIVATE fake_cuda)
stand_in(nvrtc ${CUDAToolkit_VERSION_MAJOR} nvrtc.cpp)
target_link_options(fake_nvrtc PRIVATE LINKER:--default-symver)

halocell_tests(fake_gpu LABEL system
  SOURCES cluster_test.cpp faults_test.cpp order_test.cpp plane_test.cpp sweep_test.cpp ../jobs/job_test.cpp
          ../system/program.cpp
  USES jobs)
add_dependencies(fake_gpu_tests halocell fake_cuda fake_nccl fake_nvrtc)
target_compile_definitions(fake_gpu_tests PRIVATE
  HALOCELL_PROGRAM="$<TARGET_FILE:halocell>" HALOCELL_FAKE_GPU="${CMAKE_CURRENT_BINARY_DIR}")
