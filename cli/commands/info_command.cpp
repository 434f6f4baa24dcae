#include "base/json_text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "measure/installation.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kInfoExamples = R"(  What this machine has:
    halocell info
  What a compute node has:
    srun --gpus 1 halocell info
)";

std::string as_json(const std::vector<Provision>& provisions) {
  nlohmann::ordered_json json{{"format_version", 1}, {"version", HALOCELL_VERSION}};
  nlohmann::ordered_json missing = nlohmann::ordered_json::object();
  for (const Provision& each : provisions) {
    json["found"][each.name] = each.found;
    if (each.found.empty()) missing[each.name] = each.problem;
  }
  json["missing"] = missing;
  return json_text(json);
}

std::string as_text(const std::vector<Provision>& provisions) {
  std::string found = "halocell  " HALOCELL_VERSION "\n";
  std::string missing;
  for (const Provision& each : provisions) {
    for (const std::string& line : each.found) found += fmt::format("{:<10}{}\n", each.name, line);
    if (each.found.empty()) missing += fmt::format("{:<10}{}\n", each.name, each.problem);
  }
  return fmt::format("{}\n{}\n{}", found, missing.empty() ? "Nothing is missing." : "Missing:", missing);
}

void info(const Settings& settings, const World& world, const Stopwatch& /*started*/) {
  world.on_root([&] { print_result((read_general(settings).json ? as_json : as_text)(survey_installation())); });
}

}  // namespace

Command info_command() {
  return {"info",        "Show the version, devices, libraries, compiler and cache, and what is missing.",
          kInfoExamples, {general_options()},
          info,          false};
}

}  // namespace halocell::cli
