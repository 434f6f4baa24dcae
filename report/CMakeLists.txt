halocell_component(report USES io model)
