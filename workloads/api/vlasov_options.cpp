// The tables of options of <halocell/vlasov.hpp>.
#include "workloads/api/workload_options.hpp"
#include "workloads/vlasov/problem.hpp"

namespace halocell::api {
namespace {

namespace cluster = workloads::vlasov;

OptionGroup cluster_options(VlasovSpec& spec) {
  VlasovStart& start = spec.start;
  const auto length = number(1e-12, 1e12);
  return {"The cluster, in units with G = c = 1",
          {row({"model", "NAME", "Start from a steady state: king or polytrope.", 0, {"input"}}, start.model,
               one_of<VlasovModel>({"king", "polytrope"})),
           row({"index", "K", "A polytrope's exponent."}, start.index, number(0, 3.5)),
           row({"y0", "Y", "The depth of its potential at the centre. King's is unstable from 0.334 on."}, start.y0,
               number(1e-6, 3)),
           row({"particles", "N", "How many sample it, like 50000 or 1e8."}, start.particles,
               large_count(1, cluster::kMaxParticles)),
           row({"kick", "X", "Add X r/R to each radial momentum, where R is its radius. Below 0 is inward."},
               start.kick, number(-100, 100)),
           row({"input",
                "FILE",
                "Or start from an .npy array with a row (r, w, L, n) for each particle.",
                0,
                {"model", "index", "y0", "particles", "kick"}},
               start.input, file_name(Option::kRead)),
           row({"cells", "N", "Of the radial grid. Required."}, spec.cells, large_count(1, cluster::kMaxRadialCells)),
           row({"rmax", "X", "Where the grid ends. A particle that gets there is lost. Required."}, spec.rmax, length),
           row({"dt", "X", "The time step: about rmax/cells, or less. Required."}, spec.dt, length),
           row({"steps", "N", "From the start, resumed or not. Required; 0 is allowed."}, spec.steps,
               large_count(0, cluster::kMaxClusterSteps)),
           row({"stop-lapse", "X", "Stop, as collapsed, once the central lapse is below this. Default: 0.05."},
               spec.stop_lapse, number(0, 1))}};
}

OptionGroup cluster_output_options(VlasovOutputs& outputs) {
  const auto written = file_name(Option::kWritten);
  return {"Output",
          {row({"output", "FILE", "The last particles, as .npy rows (r, w, L, n) in their first order."},
               outputs.particles, written),
           row({"fields", "FILE", "The last fields, as .npy rows (r, m, lapse)."}, outputs.fields, written),
           row({"stats", "FILE", "A CSV row for each step: time, ADM mass, greatest 2m/r and central lapse."},
               outputs.stats, written),
           row({"plot", "FILE", "The last two of those over time, as SVG."}, outputs.plot, written),
           row({"record", "FILE", "Save what --json prints."}, outputs.record, file_name())}};
}

OptionGroup cluster_kernel_options(VlasovVariant& variant, Layout& layout) {
  return {"Kernels (none of these changes a result)",
          {row({"variant", "NAME",
                "reference, sorted, atomics or fused, each of which adds to the one before. Default: fused."},
               variant, one_of<VlasovVariant>({cluster::kVariantNames.begin(), cluster::kVariantNames.end()})),
           row({"kernel-shape", "LIST",
                "The kernel config: threads in a block, blocks on a multiprocessor, particles for a block, and cells "
                "that light crosses between sorts. Default: tuned, or chosen."},
               layout.kernel_shape, any_text())}};
}

}  // namespace

Options options_of(VlasovSpec& spec) {
  return {cluster_options(spec),
          cluster_output_options(spec.outputs),
          checkpoint_options(spec.outputs.checkpoint),
          cluster_kernel_options(spec.variant, spec.layout),
          workload_device_options(spec.layout),
          machine_options(spec.layout.machine, spec.layout.assumptions),
          general_options()};
}

Options options_of(VlasovPredictionSpec& spec) { return prediction_options(spec); }

Options options_of(VlasovTuningSpec& spec) {
  return {{"Tuning",
           {row({"seconds", "TIME",
                 "Begin no new kernel config after this long. With 0, only time the first. Default: 30."},
                spec.seconds, duration())}},
          cluster_kernel_options(spec.variant, spec.layout),
          workload_device_options(spec.layout),
          general_options()};
}

}  // namespace halocell::api
