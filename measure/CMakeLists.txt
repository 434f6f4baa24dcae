halocell_component(measure GLUE USES simulation)
