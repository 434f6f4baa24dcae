#include "workloads/elements/tuner.hpp"

#include "device/jit/cubin.hpp"
#include "tune/search.hpp"
#include "workloads/elements/estimate.hpp"

namespace halocell::workloads::fem {
namespace {

constexpr int kTuningTries = 3;

/// A box of about so many elements, on a device.
class TrialBox {
 public:
  TrialBox(Device& device, const Kind& kind, Index elements, const Config& config) {
    const double cells = real(elements) / real(CubeMesh{1, kind.shape}.size().all_elements());
    const Stopwatch watch;
    const Mesh mesh = CubeMesh{std::max<Index>(std::llround(std::cbrt(cells)), 1), kind.shape, 0.1}.make();
    elements_ = mesh.elements();
    const Index sets = kind.equation == scheme::kVarying ? elements_ : 1;
    const Coefficients coefficients{kind.equation, std::vector<double>(sets * scheme::kCoefficientCount, 1)};
    const SpatialOrder order(mesh);
    share_ = std::make_unique<Share>(device, mesh, coefficients, order, Part(mesh, order, 0, 1),
                                     ByShape<Config>{config, config}, pattern_threads(device.description()));
    prepare_seconds_ = watch.seconds();
  }

  Index elements() const { return elements_; }
  double prepare_seconds() const { return prepare_seconds_; }

  /// The least of a few tries, since what disturbs one only ever slows it.
  StepSeconds time(const Config& config, int tries, const KernelCache& cache) const {
    share_->configure({config, config}, cache);
    StepSeconds least{INFINITY, INFINITY};
    for (int i = 0; i < tries; ++i) {
      const StepSeconds seconds = time_steps({&share_, 1});
      least = {std::min(least.integrate, seconds.integrate), std::min(least.assemble, seconds.assemble)};
    }
    return least;
  }

  /// After time(), which has gathered the corners.
  double time_integration(const Config& config, int tries, const KernelCache& cache) const {
    share_->configure({config, config}, cache);
    double least = INFINITY;
    for (int i = 0; i < tries; ++i) least = std::min(least, time_step({&share_, 1}, &Share::integrate));
    return least;
  }

 private:
  Index elements_ = 0;
  double prepare_seconds_ = 0;
  std::unique_ptr<Share> share_;
};

/// Every config neighbours every other. On a device, a config's rate is timed, and else it is the model's.
class KindSearch final : public tune::Search<Config> {
 public:
  KindSearch(const Kind& kind, const model::Machine& machine, Device* device, Index elements)
      : kind_(kind), machine_(machine), device_(device), elements_(elements) {}

  Tuning search(double seconds, Reporter& reporter) {
    const Config winner = climb(config_for({}, std::nullopt, kind_, machine_.device), seconds, reporter);
    return {{TimedDevice::of(machine_.device), kind_, winner}, trials_};
  }

 private:
  std::vector<Config> untried_neighbours(const Config& /*config*/) override {
    std::vector<Config> configs = all_configs(kind_, machine_.device);
    std::erase_if(configs, [&](const Config& each) { return trial_of(each) != trials_.end(); });
    return configs;
  }

  std::string binary_of(const Config& config) const {
    return cache_.binaries({integration_program(kind_, config, machine_.device)}, machine_.device).front();
  }
  void compile(const Config& config) const override { binary_of(config); }

  double rate(const Config& config) override {
    if (trial_of(config) == trials_.end()) trials_.push_back({config});
    Trial& trial = *trial_of(config);
    if (machine_.is_gpu()) trial.report = report_of_cubin(binary_of(config));
    trial.estimate = estimate_element(kind_, config, machine_, machine_.device, trial.report);
    if (device_ == nullptr) return 1 / trial.estimate.both();
    std::optional<TrialBox>& box = boxes_.at(config.is_interleaved ? 1 : 0);
    // Configs of one storage assemble alike, so a difference there would be noise.
    double& assemble = assemble_seconds_.at(config.is_interleaved ? 1 : 0);
    if (!box) assemble = box.emplace(*device_, kind_, elements_, config).time(config, kTuningTries, cache_).assemble;
    const double count = real(box->elements());
    trial.seconds = {box->time_integration(config, kTuningTries, cache_) / count, assemble / count};
    return 1 / trial.seconds.both();
  }

  std::vector<Trial>::iterator trial_of(const Config& config) {
    return std::ranges::find(trials_, config, &Trial::config);
  }

  Kind kind_;
  const model::Machine& machine_;
  Device* device_;
  Index elements_;
  KernelCache cache_ = KernelCache().remembering();
  /// By storage.
  std::array<std::optional<TrialBox>, 2> boxes_;
  std::array<double, 2> assemble_seconds_{};
  std::vector<Trial> trials_;
};

/// In small steps, since the time bends sharply where a mesh outgrows a cache.
void time_sizes(Device& device, Index most_elements, Timings& timings) {
  constexpr Index kFewestElements = 256;
  const KernelCache cache = KernelCache().remembering();
  for (Index elements = most_elements; elements >= kFewestElements; elements = elements * 5 / 7) {
    const TrialBox box(device, timings.kind, elements, timings.config);
    auto& kernels = timings.kernel_seconds.entries;
    auto& preparing = timings.prepare_seconds.entries;
    if (!kernels.empty() && kernels.front().x == real(box.elements())) continue;
    kernels.insert(kernels.begin(), {real(box.elements()), box.time(timings.config, 2 * kTuningTries, cache).both()});
    preparing.insert(preparing.begin(), {real(box.elements()), box.prepare_seconds()});
  }
}

std::vector<Kind> kinds_for(const api::ElementsTuningSpec& spec) {
  std::vector<Kind> kinds;
  for (const Shape shape : kElementShapes) {
    for (const scheme::Equation equation : {scheme::kPoisson, scheme::kUniform, scheme::kVarying}) {
      if ((!spec.shape || static_cast<Shape>(*spec.shape) == shape) &&
          (!spec.equation || static_cast<scheme::Equation>(*spec.equation) == equation))
        kinds.push_back({shape, equation});
    }
  }
  return kinds;
}

std::vector<Tuning> search_kinds(const api::ElementsTuningSpec& spec, Reporter& reporter,
                                 const std::function<Tuning(const Kind&, double seconds)>& search) {
  const std::vector<Kind> kinds = kinds_for(spec);
  std::vector<Tuning> tunings;
  for (const Kind& kind : kinds) {
    if (reporter.wants_interrupt()) throw api::Interrupted("interrupted");
    reporter.note("trying " + kind.title());
    tunings.push_back(search(kind, spec.seconds / real(std::ssize(kinds))));
  }
  return tunings;
}

}  // namespace

std::vector<Tuning> tune_kinds(const Hardware& hardware, const api::ElementsTuningSpec& spec, Reporter& reporter) {
  const model::Machine machine = hardware.assumed_machine();
  const Index elements = spec.trial_elements.value_or(machine.is_gpu() ? 4'000'000 : 1'000'000);
  const Kind largest = kinds_for(spec).back();
  MeshSize size{.rows = elements / (largest.shape == scheme::kPrism ? 2 : 6)};
  size.elements[largest.shape] = elements;
  hardware.check_room("the trials", real(2 * device_bytes_for(size, largest.equation) / std::ssize(hardware.devices)),
                      2 * real(host_bytes_for(size, largest.equation)));
  Device& device = *hardware.devices.front();
  return search_kinds(spec, reporter, [&](const Kind& kind, double seconds) {
    Tuning tuning = KindSearch(kind, machine, &device, elements).search(seconds, reporter);
    time_sizes(device, elements, tuning.timings);
    keep(tuning.timings);
    return tuning;
  });
}

std::vector<Tuning> rank_kinds(const model::Machine& machine, const api::ElementsTuningSpec& spec, Reporter& reporter) {
  if (!machine.is_gpu()) throw InputError("--machine must be of GPUs here: the model ranks the configs of no CPU");
  return search_kinds(spec, reporter, [&](const Kind& kind, double seconds) {
    return KindSearch(kind, machine, nullptr, 0).search(seconds, reporter);
  });
}

}  // namespace halocell::workloads::fem
