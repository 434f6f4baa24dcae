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

halocell_component(jobs
  SOURCES flags.cpp folder.cpp job_drafts.cpp job_run.cpp manifest.cpp status.cpp submission.cpp
          campaign/gather.cpp campaign/job_cases.cpp campaign/likeness.cpp campaign/sweep.cpp campaign/sweep_draft.cpp
          slurm/quoting.cpp slurm/script.cpp slurm/site.cpp slurm/sizing.cpp slurm/slurm.cpp
          ${CMAKE_CURRENT_BINARY_DIR}/bodies.cpp
  USES simulation)
