halocell_component(driver SOURCES devices.cpp halo_check.cpp outputs.cpp run.cpp setup.cpp site_check.cpp USES engine io)
