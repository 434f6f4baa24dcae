find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

halocell_tests(kernels LABEL unit SOURCES cell_tasks_test.cpp histogram_task_test.cpp compilation_test.cpp stepper_test.cpp USES kernels)
target_include_directories(kernels_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(kernels_tests PRIVATE HALOCELL_WITH_CUDA=$<BOOL:${HALOCELL_WITH_CUDA}>)
