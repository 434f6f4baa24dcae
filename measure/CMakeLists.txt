halocell_embed(example_files ../examples/rules/*.hpp)
halocell_component(measure GLUE USES simulation GENERATED example_files.cpp)
