#include <nlohmann/json.hpp>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "measure/site_check.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kCheckExamples = R"(  All the GPUs of this node, from one process:
    halocell check --devices all
  Two nodes of four GPUs:
    srun --mpi=pmix --nodes 2 --ntasks-per-node 4 --gpus-per-node 4 halocell check
)";

std::string as_table(const std::vector<TransportReport>& reports, const Devices& devices, const World& world) {
  const DeviceDescription& device = devices.front()->description();
  std::string text = fmt::format("{} on {} ({}: {})\n", counted(world.size() * std::ssize(devices), "device"),
                                 counted(world.size(), "rank"), name_of(device.kind), device.name);
  for (const TransportReport& report : reports) {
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

std::string as_json(const std::vector<TransportReport>& reports, const Devices& devices, const World& world) {
  nlohmann::ordered_json json{{"format_version", 1},
                              {"backend", name_of(devices.front()->description().kind)},
                              {"ranks", world.size()},
                              {"devices", world.size() * devices.size()}};
  for (const TransportReport& report : reports) {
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

void check(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  DeviceRequest request;
  TransportChoice choice;
  GeneralSettings general;
  world.agree([&] {
    request = read_device_request(settings);
    choice = read_transport(settings);
    general = read_general(settings);
  });
  Console console(voice_for(world, general.quiet));
  const Devices devices = open_devices(request, world, console);
  const std::vector<TransportReport> reports = check_site(devices, world, choice);
  world.agree([&] {
    if (world.is_root()) print_result((general.json ? as_json : as_table)(reports, devices, world));
    for (const TransportReport& report : reports) {
      if (report.halos.wrong_cells > 0) throw Failure("transport {} delivers wrong halos", report.transport);
    }
  });
}

}  // namespace

Command check_command() {
  return {"check",
          "Test each transport's correctness and speed on the devices that it is launched on.",
          kCheckExamples,
          {device_options(), general_options()},
          check};
}

}  // namespace halocell::cli
