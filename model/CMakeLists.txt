halocell_component(model USES plan rules)
target_link_libraries(halocell_model PRIVATE Eigen3::Eigen)
