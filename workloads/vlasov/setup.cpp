#include "workloads/vlasov/setup.hpp"

#include "simulation/options/run_options.hpp"
#include "workloads/common/hardware.hpp"

namespace halocell::workloads::vlasov {
namespace {

void check_start(const api::VlasovStart& start, const api::Flags& flags) {
  const int starts = (start.model ? 1 : 0) + (start.input ? 1 : 0) + (start.array ? 1 : 0);
  if (starts != 1) {
    throw InputError("give {}--model king|polytrope or --input FILE.npy: where should the particles come from?",
                     starts > 1 ? "only one of " : "");
  }
  for (const char* name : {"index", "y0", "particles", "kick"}) {
    if (!start.model && api::find_flag(flags, name) != nullptr)
      throw InputError("--{} is for a --model, and not for particles that are given", name);
  }
  if (!start.model) return;
  if (!start.y0) throw InputError("--y0 is missing: how deep should the model's potential be? Try 0.2");
  if (!start.particles) throw InputError("--particles N is missing: how many should sample the model?");
  const bool is_polytrope = start.model == api::VlasovModel::kPolytrope;
  if (is_polytrope && !start.index) throw InputError("--index is missing: a polytrope needs one, such as 1");
  if (!is_polytrope && start.index) throw InputError("--index is for --model polytrope");
}

}  // namespace

Setup::Setup(const api::VlasovSpec& given) : spec(given), flags(api::to_flags(given)) {
  check_start(spec.start, flags);
  for (const char* name : {"cells", "rmax", "dt", "steps"}) {
    if (api::find_flag(flags, name) == nullptr) throw InputError("--{} is missing (--help has examples)", name);
  }
  api::check_checkpoint_flags(spec.outputs.checkpoint, flags);
  check_backend(spec.layout.backend);
  if (const auto shape = api::value_of(flags, "kernel-shape")) config = shape->parse(parse_config);
  if (spec.start.model) {
    steady.emplace(*spec.start.y0, spec.start.index);
  } else {
    given_particles = spec.start.input ? open_particles(*spec.start.input) : particles_in(*spec.start.array);
  }
  problem = {steady ? *spec.start.particles : given_particles->count,
             *spec.cells,
             *spec.rmax,
             *spec.dt,
             spec.stop_lapse,
             spec.variant};
  steps = *spec.steps;
  if (const double lapse = steady ? 1 / (1 + steady->summary().central_redshift) : 1; lapse < spec.stop_lapse) {
    throw InputError(
        "the model's central lapse is {:.3g}, so it would count as collapsed at once: give a --stop-lapse below that",
        lapse);
  }
}

ParticleSource Setup::particles(int threads) const {
  return steady ? steady->particles(problem.particles, spec.start.kick.value_or(0), threads) : *given_particles;
}

std::string Setup::title() const {
  const api::VlasovStart& start = spec.start;
  if (!steady) return start.input ? start.input->filename().string() : "an array";
  return fmt::format("{}, y0 {}, kick {}", start.index ? fmt::format("polytrope {}", *start.index) : "King", *start.y0,
                     start.kick.value_or(0));
}

std::vector<std::filesystem::path> Setup::inputs() const {
  return api::existing(flags, {"input", "config", "machine"});
}

}  // namespace halocell::workloads::vlasov
