halocell_component(simulation GLUE USES engine io model report tune)
target_compile_definitions(halocell_simulation PRIVATE HALOCELL_VERSION="${PROJECT_VERSION}")
