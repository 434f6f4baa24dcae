# Each top folder is one library. Headers are included by their path from the top, as "base/box.hpp".

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(HALOCELL_WERROR)
  add_compile_options(-Werror)
endif()
if(HALOCELL_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# halocell_component(<name> [GLUE] USES <folder>... [GENERATED <file>...] [WITHOUT <regex>])
# Its sources are all the .cpp files under this folder, but for the kernel templates and those that WITHOUT matches.
# GLUE has no loop over cells, and so is optimised less, to compile sooner.
function(halocell_component name)
  cmake_parse_arguments(PARSE_ARGV 1 component GLUE "WITHOUT" "USES;GENERATED")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(FILTER sources EXCLUDE REGEX /templates/)
  if(component_WITHOUT)
    list(FILTER sources EXCLUDE REGEX ${component_WITHOUT})
  endif()
  list(TRANSFORM component_GENERATED PREPEND ${CMAKE_CURRENT_BINARY_DIR}/)
  add_library(halocell_${name} STATIC ${sources} ${component_GENERATED})
  set_target_properties(halocell_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  if(component_GLUE)
    target_compile_options(halocell_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  add_library(halocell::${name} ALIAS halocell_${name})
  target_include_directories(halocell_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  target_compile_features(halocell_${name} PUBLIC cxx_std_20)
  # They also go into the shared library. Hidden functions are as quick there as in a program.
  set_target_properties(halocell_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  list(TRANSFORM component_USES PREPEND halocell::)
  target_link_libraries(halocell_${name} PUBLIC ${component_USES})
endfunction()

# halocell_embed(<function> <glob>...) makes <function>.cpp in the build folder, which holds the files that match.
function(halocell_embed function)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  list(TRANSFORM files PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${function}.cpp
    COMMAND ${CMAKE_COMMAND} -D ROOT=${PROJECT_SOURCE_DIR} -D "FILES=${files}" -D FUNCTION=${function}
            -D OUTPUT=${function}.cpp -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${paths} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
endfunction()
