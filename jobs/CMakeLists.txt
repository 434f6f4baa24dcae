# The fixed parts of the batch scripts are shell files, so that shellcheck reads them.
file(GLOB bodies CONFIGURE_DEPENDS slurm/bodies/*.sh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${bodies})
set(entries "")
foreach(path IN LISTS bodies)
  cmake_path(GET path STEM name)
  file(READ ${path} text)
  string(REGEX REPLACE "^# shellcheck [^\n]*\n" "" text "${text}")
  string(APPEND entries "      {\"${name}\", R\"body(${text})body\"},\n")
endforeach()
configure_file(slurm/bodies.cpp.in bodies.cpp @ONLY)

halocell_component(jobs GLUE USES measure workloads GENERATED bodies.cpp)
