halocell_component(measure
  SOURCES benchmark.cpp calibrate.cpp calibration_rules.cpp halo_check.cpp installation.cpp link_probe.cpp
          overhead_probe.cpp rule_probe.cpp site_check.cpp trial_runs.cpp tuner.cpp validation_records.cpp
          validation_sweep.cpp
  USES simulation)
