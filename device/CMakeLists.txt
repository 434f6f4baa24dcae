halocell_component(device
  SOURCES host/host_device.cpp host/host_machine.cpp
  USES base)
target_link_libraries(halocell_device PRIVATE OpenMP::OpenMP_CXX)

if(HALOCELL_WITH_CUDA)
  target_sources(halocell_device PRIVATE cuda/context.cpp cuda/cuda_device.cpp cuda/driver.cpp cuda/gpus.cpp)
  target_include_directories(halocell_device SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
else()
  target_sources(halocell_device PRIVATE cuda/gpus_absent.cpp)
endif()
