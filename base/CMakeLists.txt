halocell_component(base SOURCES atomic_file.cpp files.cpp text.cpp)
target_link_libraries(halocell_base PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS} PRIVATE Boost::headers)
