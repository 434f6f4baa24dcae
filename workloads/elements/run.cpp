#include "workloads/elements/run.hpp"

#include <cstring>

#include "base/json_text.hpp"
#include "base/text.hpp"
#include "device/host/host_device.hpp"
#include "device/jit/cubin.hpp"
#include "workloads/common/timings.hpp"
#include "workloads/elements/forecast.hpp"
#include "workloads/elements/outputs.hpp"

namespace halocell::workloads::fem {
namespace {

/// Collective. The first rank gets the values that rank `from` has.
template <class Value>
void bring_to_root(const comm::World& world, int from, std::vector<Value>& values) {
  constexpr std::size_t kMessageValues = std::size_t{1} << 21;
  for (std::size_t done = 0;; done += kMessageValues) {
    std::string message;
    if (world.rank() == from) {
      const std::size_t count = std::min(kMessageValues, values.size() - done);
      message.assign(reinterpret_cast<const char*>(values.data() + done), count * sizeof(Value));
    }
    message = world.broadcast(std::move(message), from);
    if (world.is_root() && !message.empty()) {
      values.resize(done + message.size() / sizeof(Value));
      std::memcpy(&values[done], message.data(), message.size());
    }
    if (message.size() < kMessageValues * sizeof(Value)) return;
  }
}

class ElementsRun {
 public:
  ElementsRun(Setup setup, const comm::World& world, Reporter& reporter)
      : setup_(std::move(setup)), world_(world), reporter_(reporter), hardware_(setup_.spec.layout, world, reporter) {}

  api::ElementsResult carry_out(const Stopwatch& started) {
    plan();
    prepare();
    api::ElementsResult result{
        .elements = mesh_.elements(), .integrate_seconds = INFINITY, .assemble_seconds = INFINITY};
    for (int i = 0; i < setup_.spec.repeats; ++i) {
      heed_interrupt();
      const StepSeconds seconds = time_steps(shares_);
      result.integrate_seconds = std::min(result.integrate_seconds, world_.max(seconds.integrate));
      result.assemble_seconds = std::min(result.assemble_seconds, world_.max(seconds.assemble));
    }
    world_.without_deadline([&] {
      std::vector<Piece> pieces = collect();
      world_.on_root([&] {
        join_pieces(std::move(pieces), mesh_, result);
        write_outputs(setup_.spec, result);
      });
    });
    describe(world_.broadcast_value(std::ssize(result.matrix.values)), started.seconds(), result);
    if (!setup_.spec.keeps_local) result.local = std::vector<double>();
    return result;
  }

 private:
  void plan() {
    world_.agree([&] {
      if (world_.is_root()) check_outputs(setup_);
      forecast_ = forecast(setup_, machine_for(setup_.spec.layout, setup_.flags, hardware_, reporter_),
                           hardware_.placement, reporter_);
    });
    const Index part_bytes = host_bytes_for(largest_part(setup_.size, hardware_.placement.devices()), equation());
    const Index local_bytes = device_bytes_for(setup_.size, scheme::kPoisson);
    hardware_.check_room(
        "the elements", real(forecast_.times.bytes_per_device),
        real(part_bytes * hardware_.placement.ranks_per_node + (setup_.wants_local() ? local_bytes : 0)));
  }

  scheme::Equation equation() const { return setup_.coefficients.equation; }

  void heed_interrupt() const {
    if (world_.any(reporter_.wants_interrupt())) throw api::Interrupted("interrupted");
  }

  /// For work that each rank does alone, and that may take seconds.
  void on_each_rank(const std::function<void()>& work) const {
    heed_interrupt();
    world_.without_deadline([&] { world_.agree(work); });
  }

  void prepare() {
    const Stopwatch watch;
    on_each_rank([&] { mesh_ = setup_.take_mesh(); });
    SpatialOrder order;
    std::vector<Part> parts;
    on_each_rank([&] {
      order = SpatialOrder(mesh_);
      const Index own = std::ssize(hardware_.devices);
      for (Index i = 0; i < own; ++i)
        parts.emplace_back(mesh_, order, world_.rank() * own + i, hardware_.placement.devices());
    });
    on_each_rank([&] {
      const int threads =
          std::min(setup_.spec.layout.threads.value_or(kMaxThreads), pattern_threads(hardware_.description()));
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (parts[i].first_place == parts[i].end_place) continue;  // There are more devices than rows.
        shares_.push_back(std::make_unique<Share>(*hardware_.devices[i], mesh_, setup_.coefficients, order,
                                                  std::move(parts[i]), forecast_.configs, threads));
      }
    });
    prepare_seconds_ = watch.seconds();
    on_each_rank([&] {
      for (const auto& share : shares_) share->configure(forecast_.configs, cache_);
      // A GPU loads a kernel at its first launch, which may take longer than the kernel and is no part of its time.
      if (hardware_.description().kind == DeviceKind::kCuda) time_steps(shares_);
    });
  }

  std::vector<Piece> collect() {
    std::vector<Piece> pieces;
    world_.agree([&] {
      for (auto& share : shares_)
        pieces.push_back(std::move(*std::exchange(share, nullptr)).take_results(setup_.wants_local()));
    });
    const auto counts = world_.all_gather_values(std::vector{pieces.size()});
    for (int rank = 1; rank < world_.size(); ++rank) {
      for (std::size_t i = 0; i < counts[rank].front(); ++i) {
        Piece none;
        Piece& piece = world_.is_root() ? pieces.emplace_back() : rank == world_.rank() ? pieces[i] : none;
        const auto bring = [&](auto&... arrays) { (bring_to_root(world_, rank, arrays), ...); };
        bring(piece.pattern.rows, piece.pattern.row_starts, piece.pattern.columns, piece.sums, piece.elements,
              piece.matrices);
      }
    }
    return pieces;
  }

  nlohmann::ordered_json kernel_json(Shape shape) const {
    const DeviceDescription& device = hardware_.description();
    nlohmann::ordered_json json{{"shape", kShapeNames[shape]}, {"elements", setup_.size.elements[shape]}};
    json.update(to_json(forecast_.configs[shape]));
    if (device.kind != DeviceKind::kCuda) return json;
    const Program program = integration_program({shape, equation()}, forecast_.configs[shape], device);
    const KernelReport report = report_of_cubin(cache_.binaries({program}, device).front());
    json["registers"] = report.registers;
    json["spilled_bytes"] = report.local_bytes;
    return json;
  }

  void describe(Index entries, double total_seconds, api::ElementsResult& result) const {
    const MeshSize& size = setup_.size;
    const Shape commoner = size.elements[scheme::kPrism] > size.elements[0] ? scheme::kPrism : scheme::kTetrahedron;
    const double rate = result.integrate_seconds > 0 ? real(result.elements) / result.integrate_seconds : 0;
    nlohmann::ordered_json json{{"format_version", 1},
                                {"workload", "elements"},
                                {"version", api::version()},
                                {"rows", size.rows},
                                {"entries", entries},
                                {"elements", result.elements},
                                {"equation", kEquationNames[equation()]},
                                {"variant", kOrderNames[forecast_.configs[commoner].order]}};
    result.text = fmt::format("matrix      {} and {} entries\n", counted(size.rows, "row"), entries);
    for (const Shape shape : kElementShapes) {
      if (size.elements[shape] == 0) continue;
      json["kernels"].push_back(kernel_json(shape));
      result.text += fmt::format("{:12}{} ({})\n", shape == scheme::kPrism ? "prisms" : "tetrahedra",
                                 size.elements[shape], forecast_.configs[shape].title());
    }
    json.update(TimedDevice::of(hardware_.description()).json());
    json.update(nlohmann::ordered_json{{"ranks", world_.size()},
                                       {"devices", hardware_.placement.devices()},
                                       {"prepare_seconds", prepare_seconds_},
                                       {"integrate_seconds", result.integrate_seconds},
                                       {"assemble_seconds", result.assemble_seconds},
                                       {"elements_per_second", rate},
                                       {"total_seconds", total_seconds},
                                       {"forecast", forecast_json(forecast_.times, kKernels)}});
    result.json = json_text(json);
    result.text += fmt::format(
        "devices     {} x {}\ntime        {} preparing, {} integrating ({:.3g} elements/s), {} assembling, {} in all\n",
        hardware_.placement.devices(), hardware_.description().name, format_seconds(prepare_seconds_),
        format_seconds(result.integrate_seconds), rate, format_seconds(result.assemble_seconds),
        format_seconds(total_seconds));
  }

  Setup setup_;
  const comm::World& world_;
  Reporter& reporter_;
  Hardware hardware_;
  KernelCache cache_ = KernelCache().remembering();
  RunForecast forecast_;
  Mesh mesh_;
  std::vector<std::unique_ptr<Share>> shares_;
  double prepare_seconds_ = 0;
};

}  // namespace

api::ElementsResult run(Setup setup, const comm::World& world, Reporter& reporter, const Stopwatch& started) {
  return ElementsRun(std::move(setup), world, reporter).carry_out(started);
}

}  // namespace halocell::workloads::fem
