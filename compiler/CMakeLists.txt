halocell_component(compiler USES base)
