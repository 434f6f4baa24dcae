halocell_component(driver
  SOURCES devices.cpp forecasting.cpp pause_poll.cpp replicas.cpp run.cpp setup.cpp start.cpp stepping.cpp stop_signals.cpp
          band_dealing.cpp checkpointer.cpp resuming.cpp snapshot.cpp snapshot_reading.cpp
          placing.cpp rule_choice.cpp scene.cpp
          chores.cpp frames.cpp output_checks.cpp output_request.cpp outputs.cpp pictures.cpp space_time.cpp stats_plot.cpp
          observer.cpp observer_state.cpp error_bars.cpp running_means.cpp schedule.cpp
          calibrate.cpp calibration_rules.cpp chore_probe.cpp evidence.cpp link_probe.cpp rule_probe.cpp sweep.cpp
          benchmark.cpp halo_check.cpp site_check.cpp tuner.cpp tuning_store.cpp
          installation.cpp launch.cpp planning.cpp profiles.cpp trial_runs.cpp window_values.cpp
          job_cases.cpp job_drafts.cpp job_run.cpp submission.cpp sweep_draft.cpp
  USES engine io jobs model)
