cmake_minimum_required(VERSION 3.22)
project(halocell VERSION 0.1.0 LANGUAGES C CXX)

option(HALOCELL_CUDA "Build the GPU back end, if a CUDA Toolkit of version 12 or later is found" ON)
option(HALOCELL_NCCL "Build the NCCL transport, if NCCL is found" ON)
option(HALOCELL_PYTHON "Build the Python package, which needs nanobind" OFF)
option(HALOCELL_TESTS "Build the tests" OFF)
option(HALOCELL_WERROR "Treat warnings as errors" OFF)
option(HALOCELL_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes into fmt, JSON and <filesystem>, so a top folder's files are compiled together.
# Names that are private to a file must therefore differ within its folder.
option(CMAKE_UNITY_BUILD "Compile several files at a time" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

include(cmake/Dependencies.cmake)
include(cmake/Component.cmake)

foreach(folder base device tune compiler rules plan kernels comm engine model io report simulation measure jobs cli)
  add_subdirectory(${folder})
endforeach()
include(cmake/Library.cmake)
include(cmake/Install.cmake)
if(HALOCELL_PYTHON)
  add_subdirectory(python)
endif()

if(HALOCELL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
