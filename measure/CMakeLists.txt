halocell_component(measure USES simulation)
