# The Python package. Building halocell_python leaves it, ready to import, in python/ of the build folder.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python package needs nanobind: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/halocell)
file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
# nanobind's own sources are compiled in this folder, and not held to the project's warnings.
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")
nanobind_add_module(halocell_python NB_SUPPRESS_WARNINGS ${bindings})
target_compile_options(halocell_python PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<BOOL:${HALOCELL_WERROR}>:-Werror>)
target_include_directories(halocell_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(halocell_python PRIVATE halocell_api)
set_target_properties(halocell_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/halocell halocell/*.py halocell/*.pyi
  halocell/py.typed halocell/*/__init__.py)
list(TRANSFORM entries REPLACE /__init__.py "")
file(MAKE_DIRECTORY ${package})
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/halocell/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
# Jobs start the program.
file(CREATE_LINK ${PROJECT_BINARY_DIR}/halocell ${package}/halocell SYMBOLIC)
