halocell_component(base
  SOURCES atomic_file.cpp csv.cpp digest.cpp file_kind.cpp files.cpp json_reader.cpp named_list.cpp process.cpp
          table.cpp text.cpp)
target_include_directories(halocell_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_link_libraries(halocell_base
  PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} PRIVATE Boost::headers)
