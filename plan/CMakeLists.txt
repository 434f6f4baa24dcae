halocell_component(plan USES compiler)
# A plan asks the table of kernel families for its kernel.
target_link_libraries(halocell_plan INTERFACE $<LINK_ONLY:halocell::kernels>)
