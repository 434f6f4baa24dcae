halocell_tests(comm LABEL unit SOURCES one_process_test.cpp USES test_rig)

if(NOT HALOCELL_WITH_MPI)
  return()
endif()

# One program, started on several counts of ranks.
add_executable(mpi_tests mpi_main.cpp mpi_test.cpp)
target_link_libraries(mpi_tests PRIVATE halocell::test_rig)

# mpi_test(<suite> <ranks> <filter> <property>...)
function(mpi_test suite ranks filter)
  add_test(NAME ${suite}.Ranks${ranks}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:mpi_tests> --gtest_filter=${filter})
  set_tests_properties(${suite}.Ranks${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" PROCESSORS ${ranks} ${ARGN})
endfunction()

foreach(ranks 1 2 3 4)
  mpi_test(Mpi ${ranks} -Gpu*:Long* LABELS system TIMEOUT 600)
  mpi_test(GpuMpi ${ranks} Gpu* LABELS system TIMEOUT 600 SKIP_REGULAR_EXPRESSION "Every test was skipped")
endforeach()
mpi_test(LongMpi 2 Long* LABELS long TIMEOUT 3600 RUN_SERIAL ON)

add_executable(nccl_beside nccl_beside.cpp)
target_link_libraries(nccl_beside PRIVATE halocell::engine halocell::rules)
