halocell_component(simulation
  SOURCES devices.cpp forecasting.cpp launch.cpp overheads.cpp planning.cpp profiles.cpp run.cpp stepping.cpp
          tuning_store.cpp window_values.cpp
          checkpoint/checkpointer.cpp checkpoint/pause_poll.cpp checkpoint/redistribution.cpp checkpoint/resuming.cpp
          checkpoint/snapshot.cpp checkpoint/snapshot_reading.cpp checkpoint/stop_signals.cpp
          observers/error_bars.cpp observers/frames.cpp observers/observer.cpp observers/observer_state.cpp
          observers/running_means.cpp observers/schedule.cpp observers/space_time.cpp
          outputs/output_checks.cpp outputs/output_request.cpp outputs/outputs.cpp outputs/pictures.cpp
          outputs/scene.cpp outputs/stats_plot.cpp
          setup/placing.cpp setup/replicas.cpp setup/rule_choice.cpp setup/setup.cpp setup/start.cpp
  USES engine io model report)

add_subdirectory(api)
