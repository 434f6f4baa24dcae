halocell_component(report GLUE USES io model)
