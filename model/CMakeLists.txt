halocell_embed(profile_files profiles/*)

halocell_component(model USES plan rules GENERATED profile_files.cpp)
target_compile_definitions(halocell_model PRIVATE HALOCELL_VERSION="${PROJECT_VERSION}")
target_link_libraries(halocell_model PRIVATE Eigen3::Eigen)
