halocell_component(tune GLUE USES device)
