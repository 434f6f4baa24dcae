halocell_embed(template_files */templates)
halocell_component(kernels USES device plan GENERATED template_files.cpp)
