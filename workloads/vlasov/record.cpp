#include "workloads/vlasov/record.hpp"

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "workloads/vlasov/doubts.hpp"

namespace halocell::workloads::vlasov {
namespace {

using Json = nlohmann::ordered_json;

std::optional<std::string> stopped_by(const Account& account) {
  if (account.ending == scheme::kGoesOn) return account.stop;
  return account.ending == scheme::kTrapped ? "trapped surface" : "lapse";
}

Json start_json(const Setup& setup) {
  const api::VlasovStart& start = setup.spec.start;
  if (!setup.steady) return {{"input", start.input ? Json(start.input->string()) : Json()}};
  const api::VlasovSteadyState& steady = setup.steady->summary();
  return {{"model", start.index ? "polytrope" : "king"},
          {"index", or_null(start.index)},
          {"y0", *start.y0},
          {"kick", start.kick.value_or(0)},
          {"steady",
           {{"adm_mass", steady.adm_mass},
            {"rest_mass", steady.rest_mass},
            {"radius", steady.radius},
            {"max_compactness", steady.max_compactness},
            {"central_redshift", steady.central_redshift}}}};
}

Json record_json(const Setup& setup, const Account& account, const api::VlasovResult& result) {
  const Problem& problem = setup.problem;
  const api::VlasovRow& last = result.history.back();
  const Placement& placement = account.forecast.times.job.placement;
  Json json{{"format_version", 1}, {"workload", "vlasov"}, {"version", api::version()}};
  json.update(start_json(setup));
  json.update(Json{{"particles", problem.particles},
                   {"cells", problem.cells},
                   {"rmax", problem.rmax},
                   {"dt", problem.dt},
                   {"stop_lapse", problem.stop_lapse},
                   {"steps", result.history.size() - 1},
                   {"collapsed", result.collapsed},
                   {"stopped_by", or_null(stopped_by(account))},
                   {"time", last.time},
                   {"adm_mass", last.adm_mass},
                   {"max_compactness", last.max_compactness},
                   {"central_lapse", last.central_lapse},
                   {"mass_drift", mass_drift(result.history)},
                   {"particles_outside", account.outside},
                   {"doubts", account.doubts},
                   {"checksum", fmt::format("{:016x}", result.checksum)},
                   {"variant", name_of(problem.variant)},
                   {"kernel_shape", format_config(account.forecast.config)},
                   {"backend", halocell::name_of(account.device.kind)},
                   {"device", account.device.name},
                   {"processors", account.device.processors},
                   {"ranks", placement.ranks},
                   {"devices", placement.devices()},
                   {"start_step", account.start_step},
                   {"step_seconds", account.step_seconds},
                   {"total_seconds", account.total_seconds},
                   {"particle_steps_per_second", result.particle_steps_per_second},
                   {"forecast", forecast_json(account.forecast.times, kStepping)}});
  return json;
}

std::string outcome_of(const Account& account, const api::VlasovResult& result) {
  const std::string moment = fmt::format("step {}, time {:.6g}", result.history.size() - 1, result.history.back().time);
  if (account.ending == scheme::kTrapped) return "collapsed: a trapped surface formed after " + moment;
  return (result.collapsed ? "collapsed at " : "not collapsed by ") + moment;
}

std::string record_text(const Setup& setup, const Account& account, const api::VlasovResult& result) {
  const Problem& problem = setup.problem;
  const api::VlasovRow& first = result.history.front();
  const api::VlasovRow& last = result.history.back();
  std::string text;
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:<15}{}\n", name, value);
  };
  line("cluster", fmt::format("{}: {} in {}", setup.title(), counted(problem.particles, "particle"),
                              counted(problem.cells, "cell")));
  if (const auto& steady = result.steady) {
    line("steady state",
         fmt::format("mass {:.7g}, rest mass {:.7g}, radius {:.7g}, 2m/r {:.7g}, redshift {:.7g}", steady->adm_mass,
                     steady->rest_mass, steady->radius, steady->max_compactness, steady->central_redshift));
  }
  line("outcome", outcome_of(account, result));
  line("central lapse", fmt::format("{:.6g}, from {:.6g}", last.central_lapse, first.central_lapse));
  line("greatest 2m/r", fmt::format("{:.6g}, from {:.6g}", last.max_compactness, first.max_compactness));
  line("ADM mass", fmt::format("{:.7g}, with a drift of {:.1e}", last.adm_mass, mass_drift(result.history)));
  if (account.outside > 0) line("beyond rmax", counted(account.outside, "particle"));
  line("checksum", fmt::format("{:016x}", result.checksum));
  line("speed",
       fmt::format("{:.3g} particle-steps/s, {} on {} x {}", result.particle_steps_per_second, name_of(problem.variant),
                   account.forecast.times.job.placement.devices(), account.device.name));
  line("time", fmt::format("{} stepping, {} in all", format_seconds(account.step_seconds),
                           format_seconds(account.total_seconds)));
  return text;
}

}  // namespace

void describe(const Setup& setup, const Account& account, api::VlasovResult& result) {
  result.text = record_text(setup, account, result);
  result.json = json_text(record_json(setup, account, result));
  if (!account.stop) return;
  result.failure = fmt::format("stopped by {} at step {} of {}: --resume goes on from {}", *account.stop,
                               result.history.size() - 1, setup.steps, setup.spec.outputs.checkpoint.path.string());
}

}  // namespace halocell::workloads::vlasov
