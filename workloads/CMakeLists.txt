halocell_embed(workload_files */templates/* */timings.json)
halocell_component(workloads USES simulation GENERATED workload_files.cpp)
target_link_libraries(halocell_workloads PRIVATE Boost::headers)
