// The presets against other people's measurements.
#include <fmt/format.h>

#include <cmath>

#include "model/automaton/exchange_estimate.hpp"
#include "tests/model/jobs.hpp"

namespace halocell::test {
namespace {

using namespace model;

TEST(Published, OsuLatenciesAreNearTheNetworkPresets) {
  // Medians of osu_latency between host buffers, in microseconds, from converged-computing/performance-study at
  // 6f3df68: Azure CycleCloud's 32 CPU nodes and 8 V100 nodes, and Google Kubernetes Engine's 8 V100 nodes.
  constexpr std::array<double, 7> kBytes{8, 4096, 8192, 16384, 65536, 1 << 20, 1 << 22};
  const std::map<std::string, std::array<double, 7>> curves{
      {"infiniband-hdr", {1.58, 3.49, 4.01, 5.305, 8.98, 49.405, 176.86}},
      {"infiniband-edr", {1.765, 4.43, 5.725, 7.8, 12.785, 110.995, 426.945}},
      {"cloud-ethernet", {41.205, 42.515, 49.54, 56.865, 184.575, 613.895, 1875.47}}};
  for (const auto& [name, microseconds] : curves) {
    Machine machine = cpu_node();
    use_network_preset(machine, name);
    for (std::size_t i = 0; i < kBytes.size(); ++i) {
      const double ratio = machine.links.at(kMpiNetwork).seconds(kBytes[i]) * 1e6 / microseconds[i];
      EXPECT_NEAR(ratio, 1, kBytes[i] >= 65536 ? 0.05 : 0.35) << name << " at " << kBytes[i];
    }
  }
}

TEST(Published, JacobiOnCloudEthernetIsWithinAThirdAndLevelsOff) {
  // NVIDIA's MPI Jacobi solver on 16384 x 16384 floats, with one V100 a node: medians of five runs, from
  // converged-computing/google-performance-study at 94833c6. No constant was fitted to them.
  constexpr double kOneGpuSeconds = 33.386;
  constexpr double kIterations = 10'000;
  const std::map<Index, double> measured{{4, 14.661}, {8, 11.017}, {16, 9.796}, {32, 9.445}, {64, 10.034}};

  const Machine machine = *machine_preset("a100-cloud-ethernet");
  std::map<Index, double> modelled;
  fmt::print("| nodes | measured (s) | model (s) | error | if ideal | beyond t1/N, measured (us) | model (us) |\n");
  for (const auto& [nodes, seconds] : measured) {
    const Placement placement =
        place(machine, {.nodes = nodes, .gpus_per_node = 1, .transport = {TransportKind::kMpi}});
    const double exchange = estimate_exchange(machine, placement, {{{kMpiNetwork, 65536}}}).seconds;
    const double each = 2 * exchange + reduction_seconds(machine, placement, sizeof(float));
    const double ideal = kOneGpuSeconds / static_cast<double>(nodes);
    modelled[nodes] = ideal + kIterations * each;
    fmt::print("| {} | {:.2f} | {:.2f} | {:+.0f}% | {:+.0f}% | {:.0f} | {:.0f} |\n", nodes, seconds, modelled[nodes],
               100 * (modelled[nodes] / seconds - 1), 100 * (ideal / seconds - 1),
               1e6 * (seconds - ideal) / kIterations, 1e6 * each);
    EXPECT_NEAR(modelled[nodes] / seconds, 1, 1.0 / 3) << nodes;
  }
  EXPECT_NEAR(modelled[64] / modelled[32], 1, 0.05);
}

}  // namespace
}  // namespace halocell::test
