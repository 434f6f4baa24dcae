// Runs a C++ rule on one device: its phases, and its start, observables and picture.
#pragma once

#include <span>

#include "device/device.hpp"
#include "device/jit/entry_points.hpp"
#include "device/jit/program.hpp"
#include "kernels/common/fault_watch.hpp"
#include "kernels/common/stepper.hpp"
#include "kernels/fields/templates/field_tasks.hpp"
#include "plan/density.hpp"
#include "plan/plan.hpp"

namespace halocell::kernels {

/// The names of all the entry points, those of the phases first and in their order.
std::vector<std::string> field_entries(const Plan& plan);

/// That of a GPU's pass of several generations.
inline std::string fused_field_entry(int generations) { return "field_fused_" + std::to_string(generations); }

/// The plan's if the fields kernel steps its cells, and else that of the rule's other tasks.
KernelConfig field_config(const Plan& plan);

/// What the cells hold when a rule's start runs.
struct FieldStart {
  /// In their first word or planes: the state that a soup or a pattern gave them.
  bool has_states = false;
  /// Values that a file gave, which stay.
  FieldSet kept_fields = 0;
};

/// A box of a store in one of its buffers.
struct StoredCells {
  Store store;
  std::byte* buffer = nullptr;
  Box box;
};

class FieldStepper final : public Stepper {
 public:
  /// The device must outlive this.
  FieldStepper(const Plan& plan, Device& device, std::unique_ptr<EntryPoints> module);

  void advance(Stream& stream, const Pass& pass, std::byte* from, std::byte* to) override;
  KernelReport report() const override {
    return module_->report(config_.fused_steps > 1 ? fused_field_entry(config_.fused_steps) : entries_.front());
  }
  void check_faults() const override;
  std::byte* parameter_table() const override { return parameters_.get(); }
  std::vector<Word> parameter_words(const std::vector<Replica>& replicas) const override;
  /// Before any launch.
  void set_layers(const LayerStore& store, const std::byte* values);

  /// The host waits for it. `high_states` is as in a StartTask, but for the whole store.
  void start(Stream& stream, const StoredCells& cells, const FieldStart& held, const Word* high_states);
  /// The first returns at once, so that several devices can sum side by side. `sums` are a SumTask's, for the replicas
  /// of the box.
  void start_sums(Stream& stream, const StoredCells& cells, std::span<const kernel::ExactSum> sums);
  void finish_sums(Stream& stream, std::span<kernel::ExactSum> sums);
  /// A DrawTask's results for the map's pixels that the box, of one slice, falls in.
  std::vector<std::uint64_t> draw(Stream& stream, const StoredCells& cells, const DensityMap& map, int quantity,
                                  int scale);
  /// Queues the work of putting a quantity of the box's cells into an array on the device, in reading order.
  void evaluate(Stream& stream, const StoredCells& cells, int quantity, double* values);

  const kernel::FieldGrid& grid() const { return grid_; }
  kernel::FieldBox box_of(const Sweep& sweep, std::byte* from, std::byte* to) const;
  /// For a task that takes each cell once.
  kernel::FieldBox box_of(const StoredCells& cells, bool stores) const;

 private:
  Problem problem_;
  KernelConfig config_;
  Device& device_;
  std::unique_ptr<EntryPoints> module_;
  std::vector<std::string> entries_;
  std::vector<FieldProgram::Stage> stages_;
  Buffer parameters_;
  Buffer keys_;
  FaultWatch watch_;
  kernel::FieldGrid grid_;
  Scratch scratch_{device_};
};

/// For a pass of `generations`; with 1, also for the rule's other tasks. Throws InputError for a rule that may not be
/// run.
Program field_program(const Plan& plan, int generations, const DeviceDescription& device);

}  // namespace halocell::kernels
