halocell_embed(template_files */templates/*)
halocell_component(kernels USES device plan GENERATED template_files.cpp)
# Tables of probabilities must have the bits that a rule's own C++ works out.
target_compile_options(halocell_kernels PRIVATE -ffp-contract=off)
