halocell_component(base)
target_include_directories(halocell_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(halocell_base
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} PRIVATE Boost::headers)
