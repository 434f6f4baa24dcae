// check() and describe_installation(): what a machine has, and whether it works.
#include <fmt/ranges.h>
#include <halocell/measure.hpp>
#include <nlohmann/json.hpp>
#include <unistd.h>

#include <regex>

#include "base/atomic_file.hpp"
#include "base/file_kind.hpp"
#include "base/json_text.hpp"
#include "base/text.hpp"
#include "measure/checks.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {
namespace {

using Json = nlohmann::ordered_json;
using measure::Finding;

std::string line_of(const Finding& finding) {
  constexpr std::array kWords{"unfinished", "correct, ", "FAILED: ", "not tried: "};
  return fmt::format("{:<11} {}{}{}", finding.name, kWords[finding.outcome], finding.detail,
                     finding.advice.empty() ? "" : fmt::format("\n{:<11} What to do: {}.", "", finding.advice));
}

/// Those that steer MPI, NCCL, CUDA and Slurm's launch, but for any that may be secret.
Json variables_json() {
  static const std::regex wanted(
      "(NCCL|MPICH|UCX|FI|CUDA|OMP|HALOCELL|OMPI_MCA_(pml|btl|mtl|io))(_.*)?|SLURM_(MPI_TYPE|JOB_NUM_NODES|NTASKS|GPUS."
      "*|"
      "CPUS_PER_TASK)|LOADEDMODULES");
  static const std::regex secret("KEY|TOKEN|SECRET|PASS|AUTH|CRED|UUID");
  std::map<std::string, std::string> found;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string name = split(*entry, "=").front();
    if (std::regex_match(name, wanted) && !std::regex_search(name, secret))
      found[name] = environment(name.c_str()).value_or("");
  }
  return found;
}

Json findings_json(const measure::SiteFindings& found, const comm::World& world) {
  constexpr std::array kOutcomes{"unfinished", "passed", "failed", "skipped"};
  Json json{{"format_version", 1},      {"backend", name_of(found.device.kind)}, {"ranks", world.size()},
            {"devices", found.devices}, {"transports", Json::object()},          {"checks", Json::object()}};
  for (const Finding& finding : found.findings) {
    Json& entry = json[finding.is_transport ? "transports" : "checks"][finding.name];
    entry["outcome"] = kOutcomes[finding.outcome];
    entry[finding.outcome == Finding::kSkipped ? "skipped" : "detail"] = finding.detail;
    if (!finding.advice.empty()) entry["advice"] = finding.advice;
    if (!finding.figures) continue;
    entry.update({{"cells_checked", finding.figures->halos.cells_checked},
                  {"wrong_cells", finding.figures->halos.wrong_cells},
                  {"latency_seconds", finding.figures->latency_seconds},
                  {"bytes_per_second", finding.figures->bytes_per_second}});
  }
  json["warnings"] = found.warnings;
  return json;
}

Json provisions_json(const std::vector<measure::Provision>& provisions) {
  Json json{{"format_version", 1}, {"version", version()}};
  Json missing = Json::object();
  for (const measure::Provision& each : provisions) {
    json["found"][each.name] = each.found;
    if (each.found.empty()) missing[each.name] = each.problem;
  }
  json["missing"] = missing;
  return json;
}

std::string as_text(const std::vector<measure::Provision>& provisions) {
  std::string found = fmt::format("halocell  {}\n", version());
  std::string missing;
  for (const measure::Provision& each : provisions) {
    for (const std::string& line : each.found) found += fmt::format("{:<10}{}\n", each.name, line);
    if (each.found.empty()) missing += fmt::format("{:<10}{}\n", each.name, each.problem);
  }
  return fmt::format("{}\n{}\n{}", found, missing.empty() ? "Nothing is missing." : "Missing:", missing);
}

}  // namespace

Options options_of(CheckSpec& spec) {
  return {{"The check",
           {row({"output", "FILE", "All that it finds, to send with a bug report. Default: halocell-check.json."},
                spec.output, file_name()),
            row({"storage", "FOLDER", "Try a checkpoint here, where jobs will write. Default: the working folder."},
                spec.storage, file_name())}},
          device_options(spec.layout),
          general_options()};
}

Report check(const CheckSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    Json site;
    world.agree([&] {
      const Flags flags = to_flags(spec);
      if (!world.is_root() || !spec.output) return;
      check_writable(*spec.output);
      check_extension(*spec.output, ".json");
      check_spares(*spec.output, existing(flags, {"config"}));
    });
    world.on_members(world.is_root(), [&](const comm::World& /*alone*/) {
      site = {{"installation", provisions_json(measure::survey_installation())}, {"variables", variables_json()}};
    });
    Report report;
    // The file is kept up to date, so that it tells where a crash or a hang came.
    const auto tell = [&](const measure::SiteFindings& found) {
      if (!world.is_root()) return;
      if (found.findings.back().outcome == Finding::kUnfinished)
        reporter.note("checking " + found.findings.back().name);
      if (found.findings.back().outcome == Finding::kFailed) reporter.note(line_of(found.findings.back()));
      Json json = findings_json(found, world);
      json.update(site);
      report.json = json_text(json);
      try {
        if (spec.output) write_file(*spec.output, report.json);
      } catch (const InputError& error) {
        reporter.warning(error.what());
      }
    };
    const measure::SiteFindings found = measure::check_site(
        {devices_of(spec.layout), transport_of(spec.layout), spec.storage.value_or(".")}, world, tell);
    std::vector<std::string> failed;
    for (const Finding& finding : found.findings) {
      report.text += line_of(finding) + "\n";
      if (finding.outcome == Finding::kFailed) failed.push_back(finding.name);
    }
    for (const std::string& warning : found.warnings) report.text += fmt::format("{:<11} {}\n", "warning", warning);
    if (spec.output)
      report.text += fmt::format("All of this is in {}, to send with a bug report.\n", spec.output->string());
    if (!failed.empty()) report.failure = fmt::format("the check failed for {}", fmt::join(failed, ", "));
    return report;
  });
}

Report describe_installation() {
  const std::vector<measure::Provision> provisions = measure::survey_installation();
  return {as_text(provisions), json_text(provisions_json(provisions))};
}

}  // namespace halocell::api
