halocell_component(driver SOURCES devices.cpp outputs.cpp run.cpp setup.cpp USES engine io)
