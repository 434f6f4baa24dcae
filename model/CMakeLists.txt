halocell_component(model
  SOURCES fit.cpp forecast.cpp machine.cpp machine_json.cpp presets.cpp scaling.cpp validation.cpp
          automaton/choice.cpp automaton/device_estimate.cpp automaton/exchange_estimate.cpp automaton/field_cost.cpp
          automaton/job.cpp automaton/rule_summary.cpp automaton/step_estimate.cpp automaton/stream_cost.cpp
          automaton/sweep_design.cpp automaton/work.cpp
          core/constants.cpp core/link.cpp
  USES plan rules)
target_link_libraries(halocell_model PRIVATE Eigen3::Eigen)
