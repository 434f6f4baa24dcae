// check() and describe_installation(): what a machine has, and whether it works.
#include <halocell/measure.hpp>
#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "measure/checks.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {
namespace {

std::string as_table(const std::vector<measure::TransportReport>& reports, const Devices& devices,
                     const comm::World& world) {
  const DeviceDescription& device = devices.front()->description();
  std::string text = fmt::format("{} on {} ({}: {})\n", counted(world.size() * std::ssize(devices), "device"),
                                 counted(world.size(), "rank"), name_of(device.kind), device.name);
  for (const measure::TransportReport& report : reports) {
    text += fmt::format("{:<6}", report.transport);
    if (report.skipped) {
      text += fmt::format("not tried: {}\n", *report.skipped);
      continue;
    }
    text += fmt::format("{}, {} of {} cells wrong; {} an exchange; {}/s from each device\n",
                        report.halos.wrong_cells == 0 ? "correct" : "WRONG", report.halos.wrong_cells,
                        report.halos.cells_checked, format_seconds(report.latency_seconds),
                        format_bytes(report.bytes_per_second));
  }
  return text;
}

std::string as_json(const std::vector<measure::TransportReport>& reports, const Devices& devices,
                    const comm::World& world) {
  nlohmann::ordered_json json{{"format_version", 1},
                              {"backend", name_of(devices.front()->description().kind)},
                              {"ranks", world.size()},
                              {"devices", world.size() * devices.size()}};
  for (const measure::TransportReport& report : reports) {
    auto& entry = json["transports"][report.transport];
    if (report.skipped) {
      entry = {{"skipped", *report.skipped}};
    } else {
      entry = {{"cells_checked", report.halos.cells_checked},
               {"wrong_cells", report.halos.wrong_cells},
               {"latency_seconds", report.latency_seconds},
               {"bytes_per_second", report.bytes_per_second}};
    }
  }
  return json_text(json);
}

std::string as_json(const std::vector<measure::Provision>& provisions) {
  nlohmann::ordered_json json{{"format_version", 1}, {"version", version()}};
  nlohmann::ordered_json missing = nlohmann::ordered_json::object();
  for (const measure::Provision& each : provisions) {
    json["found"][each.name] = each.found;
    if (each.found.empty()) missing[each.name] = each.problem;
  }
  json["missing"] = missing;
  return json_text(json);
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

Options options_of(CheckSpec& spec) { return {device_options(spec.layout), general_options()}; }

Report check(const CheckSpec& spec, const Context& context) {
  return on_ranks(context, spec.layout.stall_seconds, [&](const comm::World& world, Reporter& reporter) {
    world.agree([&] { to_flags(spec); });
    const Devices devices = simulation::open_devices(devices_of(spec.layout), world, reporter);
    const std::vector<measure::TransportReport> found = measure::check_site(devices, world, transport_of(spec.layout));
    Report report{as_table(found, devices, world), as_json(found, devices, world)};
    for (const measure::TransportReport& each : found) {
      if (each.halos.wrong_cells > 0 && !report.failure)
        report.failure = fmt::format("transport {} delivers wrong halos", each.transport);
    }
    return report;
  });
}

Report describe_installation() {
  const std::vector<measure::Provision> provisions = measure::survey_installation();
  return {as_text(provisions), as_json(provisions)};
}

}  // namespace halocell::api
