find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
halocell_tests(kernels LABEL unit SOURCES ${sources} USES kernels)
target_include_directories(kernels_tests SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_compile_definitions(kernels_tests PRIVATE HALOCELL_WITH_CUDA=$<BOOL:${HALOCELL_WITH_CUDA}>)
