// Profiles as files, presets and overrides, and records as evidence.
#include <nlohmann/json.hpp>

#include <cmath>

#include "io/record/record_json.hpp"
#include "model/automaton/choice.hpp"
#include "model/machine_json.hpp"
#include "model/presets.hpp"
#include "model/validation.hpp"
#include "plan/memory.hpp"
#include "tests/model/jobs.hpp"
#include "tests/support/scratch_files.hpp"

namespace halocell::test {
namespace {

using namespace model;
using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Optional;

constexpr Route kNcclNetwork{TransportKind::kNccl, Locality::kNetwork};

/// These two files are as the first release wrote them, and must never be edited or made again.
class VersionOne : public ::testing::Test {
 protected:
  /// The file with one value replaced, or removed by a null.
  std::filesystem::path edited(const std::filesystem::path& path, const std::string& pointer, const Json& value) const {
    Json json = Json::parse(read_file(path));
    json[Json::json_pointer(pointer)] = value;
    return files.write("edited.json", json.dump());
  }

  const std::filesystem::path profile_path = source_path("tests/model/data/profile_v1.json");
  const std::filesystem::path record_path = source_path("tests/model/data/record_v1.json");
  Machine machine = read_machine(profile_path);
  Record record = io::read_record(record_path);
  ScratchFiles files;
};

TEST_F(VersionOne, FilesAreStillReadAndTheModelStillExplainsThem) {
  EXPECT_EQ(machine.device.kind, DeviceKind::kCpu);
  EXPECT_GT(machine.interconnect.links.at({TransportKind::kMpi, Locality::kNode}).largest_measured_bytes, 0);
  EXPECT_EQ(machine.interconnect.links.at(kMpiNetwork).largest_measured_bytes, 0);
  EXPECT_EQ(describe(job_of(record)), "B3/S23 4096x2048 torus, 1x2 of 1, depth 32, no overlap, 2 ranks");
  // That run had a ghost word at each side of a row's 128, which a torus of this width can do without.
  const Index stored_bytes = Json::parse(read_file(record_path))["bytes_per_device"];
  EXPECT_EQ(bytes_per_device(plan_for(machine, job_of(record))) * 130, stored_bytes * 128);
  EXPECT_LT(std::abs(std::log(1 + compare(machine, record, "").step_error())), std::log(2));
}

TEST_F(VersionOne, AProfileComesBackAsItWasWritten) {
  Machine gpu = h100();
  gpu.name = "\"two\"\nlines \u00e9";
  gpu.estimate = false;
  gpu.rule_factors["B3/S23"] = 1.25;
  gpu.probes["a block"] = {{1e-3, 2e-3, 0}, 1e-5, {{0.9, 1.1}, 0.01}, 0.1, 0.2, 0.3};
  gpu.misses["probed, long rounds"] = {{0.01, -0.5}};
  gpu.interconnect.links[kMpiNetwork] = plain_link(8e-6, 1e10, {0, 0, 2e-7, 3e-6, 0.5});
  gpu.interconnect.links[kMpiNetwork].largest_measured_bytes = 1e6;
  for (const Machine& before : {machine, gpu}) {
    const Machine after = read_machine(files.write("machine.json", to_json(before)));
    EXPECT_EQ(to_json(after), to_json(before));
    EXPECT_EQ(after.name, before.name);
    EXPECT_EQ(after.misses, before.misses);
    EXPECT_EQ(after.probes.size(), before.probes.size());
    const Job job = job_on(before, life(50'000, 50'000, 1000),
                           {.nodes = 3, .gpus_per_node = 1, .transport = {TransportKind::kMpi}});
    EXPECT_NEAR(forecast(after, job).total_seconds / forecast(before, job).total_seconds, 1, 1e-4);
  }
  // The network that MPI measured stands in for NCCL's, as an estimate.
  const Link nccl = read_machine(files / "machine.json").interconnect.links.at(kNcclNetwork);
  EXPECT_NEAR(nccl.bytes_per_second(), 1e10, 1e7);
  EXPECT_EQ(nccl.largest_measured_bytes, 0);
}

TEST_F(VersionOne, AProfileMayComeThroughAnEditorOrAnotherTool) {
  const std::string text = to_json(machine);
  EXPECT_EQ(to_json(read_machine(files.write("marked.json", std::string(kByteOrderMark) + text))), text);
  EXPECT_EQ(to_json(read_machine(edited(profile_path, "/comment", "a later release may add keys"))), text);
  EXPECT_EQ(read_machine(edited(profile_path, "/hardware/processors", 24.0)).device.processors, 24);
}

TEST_F(VersionOne, ABrokenProfileIsRefusedWithTheKeyAtFault) {
  const std::vector<std::tuple<std::string, Json, std::string>> faults{
      {"/format_version", 3, "from a newer halocell: its format is version 3"},
      {"/format_version", "1", "format_version must be a whole number"},
      {"/hardware", 3, "hardware must be an object"},
      {"/hardware/backend", "reference", "hardware.backend must be one of cuda, cpu"},
      {"/hardware/processors", 0, "hardware.processors must be a whole number from 1"},
      {"/hardware/processors", 2.5, "hardware.processors must be a whole number"},
      {"/hardware/processors", 1e30, "hardware.processors must be a whole number"},
      {"/constants/cache_bytes", nullptr, "constants.cache_bytes is missing"},
      {"/constants/launch_seconds", -1, "constants.launch_seconds must be a number"},
      {"/constants/gates_per_second", 0, "gates_per_second must be from"},
      {"/constants/sharpness", 0.5, "sharpness must be from 1"},
      {"/links/mpi.node/pieces", Json::array(), "at least one piece"},
      {"/links/mpi.node/pieces/0/from_bytes", 8, "pieces[0].from_bytes must be"},
      {"/links/mpi.node/hidden_share", 1.5, "hidden_share must be from 0 to 1"},
      {"/links/pigeon.node", 1, "links must be named like"},
      {"/rule_factors/Life", 0, "rule_factors.Life must be"},
      {"/fit/runs/1/job", 1, "fit.runs[1].job must be a string"}};
  for (const auto& [pointer, value, words] : faults) {
    const std::filesystem::path path = edited(profile_path, pointer, value);
    EXPECT_THAT([&] { read_machine(path); }, is_refused_with(words));
    EXPECT_THAT([&] { read_machine(path); }, is_refused_with(path.string()));
  }
}

TEST_F(VersionOne, MigratesToTablesWhoseFaultsAreNamedToo) {
  const std::filesystem::path migrated = files.write("migrated.json", to_json(machine));
  const std::vector<std::tuple<std::string, Json, std::string>> faults{
      {"/constants/launch_seconds", nullptr, "constants.launch_seconds is missing"},
      {"/tables/bytes_per_second", Json::object(), "at least one entry"},
      {"/tables/bytes_per_second/many", 1, "numbers from 1 on"},
      {"/links/mpi.node/rows", Json::array(), "at least one row"},
      {"/links/mpi.node/rows/0/messages", 99, "in rising order"},
      {"/spread/lasting", -1, "spread.lasting must be"}};
  for (const auto& [pointer, value, words] : faults) {
    const std::filesystem::path path = edited(migrated, pointer, value);
    EXPECT_THAT([&] { read_machine(path); }, is_refused_with(words));
  }
}

TEST_F(VersionOne, WhatIsNoProfileIsRefused) {
  for (const std::string& text :
       {std::string(), std::string("[]"), std::string("\xff{"), std::string(100'000, '['),
        std::string("{\"format_version\": 1e999}"), read_file(profile_path).substr(0, 900), read_file(record_path)}) {
    EXPECT_THAT([&] { read_machine(files.write("a.json", text)); }, is_refused_with("is a broken machine profile"));
  }
  EXPECT_THAT([&] { read_machine(files / "absent.json"); }, is_refused_with("No such file"));
  EXPECT_THAT([&] { read_machine(files / "."); }, is_refused_with("Is a directory"));
}

TEST_F(VersionOne, ABrokenRecordIsRefusedWithTheKeyAtFault) {
  const std::vector<std::tuple<std::string, Json, std::string>> faults{
      {"/format_version", 2, "from a newer halocell"},       {"/rule", "B9", "broken record: rule"},
      {"/size", {4096}, "size must be a list of 2 numbers"}, {"/devices", 1, "devices must be a whole number from 2"},
      {"/transport", "peer", "transport must be one of"},    {"/transport", "nccl", "one that a CPU has"},
      {"/total_seconds", 0, "total_seconds must be"},        {"/split", {3, 1}, "split 3x1 makes 3 blocks"},
      {"/kernel/depth", 33, "1 to 32 fused steps"},          {"/step_seconds", 1e-320, "took no time"}};
  for (const auto& [pointer, value, words] : faults) {
    const std::filesystem::path path = edited(record_path, pointer, value);
    EXPECT_THAT([&] { compare(machine, io::read_record(path), path); }, is_refused_with(words));
    EXPECT_THAT([&] { compare(machine, io::read_record(path), path); }, is_refused_with(path.string()));
  }
}

TEST_F(VersionOne, ACalibrationRunIsNoEvidenceHoweverLongItIsRunAgain) {
  EXPECT_EQ(why_unfit_to_validate(machine, record), std::nullopt);
  machine.calibration_runs.push_back({describe(job_of(record))});
  record.problem.steps *= 2;
  EXPECT_THAT(why_unfit_to_validate(machine, record), Optional(HasSubstr("calibration run")));
  record.halo_depth = 16;
  EXPECT_EQ(why_unfit_to_validate(machine, record), std::nullopt);
}

TEST_F(VersionOne, OtherHardwareAndEmptyRunsAreNoEvidence) {
  EXPECT_THAT(why_unfit_to_validate(h100(), record), Optional(HasSubstr("other hardware")));
  for (std::string DeviceDescription::*field : {&DeviceDescription::name, &DeviceDescription::target}) {
    Record other = record;
    other.device.*field = "another";
    EXPECT_THAT(why_unfit_to_validate(machine, other), Optional(HasSubstr("other hardware")));
  }
  record.balance = {.moves = 1, .slowness = {1, 3}};
  EXPECT_THAT(compare(machine, record, "").departure, Optional(HasSubstr("device 1 took 200% longer")));
  EXPECT_TRUE(Validation({compare(machine, record, "")}).cases.empty());
  record.shares_gpus = true;
  EXPECT_THAT(why_unfit_to_validate(machine, record), Optional(HasSubstr("took turns")));
  record.problem.steps = 0;
  EXPECT_THAT(why_unfit_to_validate(machine, record), Optional(HasSubstr("no generations")));
}

TEST_F(VersionOne, ErrorsAreTheForecastOverTheMeasurementLessOne) {
  const Forecast foretold = forecast(machine, job_of(record));
  const double communication = foretold.parts.communication_seconds();
  record.device_times = {{.interior_seconds = 1, .waiting_seconds = 9},
                         {.interior_seconds = 2, .packing_seconds = communication, .waiting_seconds = communication}};
  record.total_seconds = foretold.total_seconds / 1.25;
  std::vector<Case> cases;
  for (const double error : {0.0, -0.01, 0.02, 1000.0, -0.03}) {
    record.step_seconds = foretold.step_seconds / (1 + error);
    cases.push_back(compare(machine, record, ""));
    EXPECT_NEAR(cases.back().step_error(), error, 1e-9);
  }
  const Validation validation(cases);
  EXPECT_NEAR(validation.step.median, 0.02, 1e-9);
  EXPECT_NEAR(validation.step.p90, 0.4 * 0.03 + 0.6 * 1000, 1e-9);
  EXPECT_NEAR(validation.step.worst, 1000, 1e-9);
  EXPECT_NEAR(validation.total.median, 0.25, 1e-9);
  EXPECT_NEAR(validation.communication.median, 0.5, 1e-9);
  EXPECT_NEAR(*cases.front().ideal_error(), foretold.efficiency() - 1, 1e-9);
  EXPECT_EQ(validation.share_in_range, 0.8);
}

TEST(Presets, AreEstimatesAndRankAsTheirHardwareDoes) {
  std::map<std::string_view, double> seconds;
  for (const std::string_view name : machine_preset_names()) {
    const Machine machine = *machine_preset(name);
    const Problem flow{rules::parse_rule("lbm-d2q9"), {65536, 65536, 1}, all_axes(Boundary::kTorus), 1000};
    const Forecast row = forecast(machine, job_on(machine, flow, {.nodes = 4, .gpus_per_node = 4}));
    EXPECT_EQ(row.grade, Grade::kEstimated);
    EXPECT_THAT(row.unmeasured, ElementsAre("the whole machine"));
    EXPECT_TRUE(row.half_bandwidth_seconds);
    seconds[name] = row.step_seconds;
  }
  EXPECT_TRUE(std::ranges::is_sorted(std::array{seconds["b200-infiniband"], seconds["h200-infiniband"],
                                                seconds["h100-infiniband"], seconds["a100-infiniband"],
                                                seconds["a100-40gb-infiniband"]}));
  EXPECT_FALSE(machine_preset("h100"));
}

TEST(DataSheets, DescribeAMachineAsAPresetDoesAndCatchWrongUnits) {
  const ScratchFiles files;
  const Json sheet = Json::parse(R"({"format_version": 2, "data_sheet": {
      "gpu": "NVIDIA H200", "target": "sm_90", "multiprocessors": 132, "clock_hertz": 1.98e9, "memory_bytes": 149e9,
      "memory_bytes_per_second": 4.8e12, "cache_bytes": 50e6, "gpu_link_bytes_per_second": 374e9,
      "host_bytes_per_second": 52e9, "gpus_per_node": 8, "network": "infiniband-ndr", "ports_per_node": 8}})");
  const auto seconds_on = [](const Machine& machine) {
    return forecast(machine, job_on(machine, life(90'000, 90'000, 1000), {.nodes = 2})).total_seconds;
  };
  EXPECT_EQ(seconds_on(read_machine(files.write("a.json", sheet.dump()))),
            seconds_on(*machine_preset("h200-infiniband")));
  for (const auto& [key, value, words] :
       std::vector<std::tuple<std::string, Json, std::string>>{{"clock_hertz", 1.98, "clock_hertz must be"},
                                                               {"memory_bytes", 141, "memory_bytes must be"},
                                                               {"target", "9.0", "like sm_90"},
                                                               {"network", "omni", "infiniband-hdr"},
                                                               {"clock", 1, "has no key 'clock'"}}) {
    Json wrong = sheet;
    wrong["data_sheet"][key] = value;
    const std::filesystem::path path = files.write("a.json", wrong.dump());
    EXPECT_THAT([&] { read_machine(path); }, is_refused_with(words));
  }
}

TEST_F(VersionOne, APresetNetworkLeavesTheMeasuredNodeAlone) {
  const Json before = Json::parse(to_json(machine));
  use_network_preset(machine, "slingshot");
  EXPECT_EQ(Json::parse(to_json(machine))["links"], before["links"]);
  EXPECT_NEAR(machine.interconnect.links.at(kMpiNetwork).bytes_per_second(), 24e9, 0.5e9);
  EXPECT_THAT([&] { use_network_preset(machine, "string"); }, is_refused_with("there are infiniband-hdr"));
}

TEST(Overrides, SetAConstantOneLinkOrTheWholeNetwork) {
  Machine machine = h100();
  override_constant(machine, "launch_seconds", 1);
  override_constant(machine, "launch_seconds", 0);
  override_constant(machine, "mpi.network.latency_seconds", 3);
  override_constant(machine, "network.bytes_per_second", 5);
  EXPECT_EQ(machine.constants.launch_seconds, 0);
  EXPECT_NEAR(machine.interconnect.links.at(kMpiNetwork).seconds(1e6), 3 + 2e5, 1e-6);
  EXPECT_NEAR(machine.interconnect.links.at(kNcclNetwork).seconds(10), 2, 1e-3);
  EXPECT_THAT(machine.overridden,
              ElementsAre("launch_seconds", "mpi.network.latency_seconds", "network.bytes_per_second"));
}

TEST(Overrides, RefuseUnknownNamesAndImpossibleValues) {
  const auto setting = [](const char* name, double value) {
    return [=] {
      Machine machine = h100();
      override_constant(machine, name, value);
    };
  };
  for (const char* name : {"", "tile_seconds", "network", "mpi.network", "mpi.network.", "peer.network.hidden_share"}) {
    EXPECT_THAT(setting(name, 1), is_refused_with("has no constant"));
  }
  for (const double value : {-1.0, 0.0, 1e19, std::nan(""), HUGE_VAL}) {
    for (const char* name : {"gates_per_second", "ports_per_node", "cache_bytes", "network.bytes_per_second"}) {
      EXPECT_THAT(setting(name, value), is_refused_with("must be from"));
    }
  }
}

TEST(Fingerprint, ChangesWithAnEstimatedLink) {
  Machine machine = machine_preset("h100-infiniband").value();
  const std::string before = fingerprint(machine);
  override_constant(machine, "network.latency_seconds", 1e-3);
  EXPECT_NE(fingerprint(machine), before);
}

}  // namespace
}  // namespace halocell::test
