halocell_component(tune USES device)
