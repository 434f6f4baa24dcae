halocell_embed(library_files library)

halocell_component(rules USES compiler GENERATED library_files.cpp)
