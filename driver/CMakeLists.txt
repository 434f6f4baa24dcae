halocell_component(driver
  SOURCES calibrate.cpp chore_probe.cpp devices.cpp evidence.cpp forecasting.cpp halo_check.cpp link_probe.cpp outputs.cpp run.cpp
          setup.cpp site_check.cpp sweep.cpp
  USES engine io model)
