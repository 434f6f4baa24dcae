// One device's part of a mesh: its buffers, its kernels, and what they have made.
#pragma once

#include "device/jit/cache.hpp"
#include "workloads/elements/coefficients.hpp"
#include "workloads/elements/config.hpp"
#include "workloads/elements/pattern.hpp"

namespace halocell::workloads::fem {

/// What the host and a device need for a part of this size, roughly.
Index host_bytes_for(const MeshSize& part, scheme::Equation equation);
Index device_bytes_for(const MeshSize& part, scheme::Equation equation);

/// A device's results, on a host.
struct Piece {
  SparsePattern pattern;
  /// The entries, and then the loads.
  std::vector<double> sums;
  /// If they were asked for: the mesh's numbers of its elements, and their matrices one after another.
  std::vector<std::uint32_t> elements;
  std::vector<double> matrices;
};

class Share {
 public:
  /// Only the configs' storage counts here. `threads` of the host find the pattern.
  Share(Device& device, const Mesh& mesh, const Coefficients& coefficients, const SpatialOrder& order, Part part,
        const ByShape<Config>& configs, int threads);

  /// They must have the storage that it was made with.
  void configure(const ByShape<Config>& configs, const KernelCache& cache);

  /// These queue the three steps.
  void gather();
  void integrate();
  void sum();
  void wait() { stream_->synchronize(); }

  Piece take_results(bool with_matrices) &&;

 private:
  /// The elements of one shape.
  struct Batch {
    Buffer nodes;
    Buffer corners;
    Buffer coefficients;
    TeamKernels kernels;
    Index team_elements = 1;
  };

  template <class Value>
  Buffer upload(const std::vector<Value>& values);
  std::vector<double> download(const Buffer& buffer, Index values);
  /// `value` gives one of an element's `width`, by its number in the part.
  template <class Value, class Source>
  Buffer upload_by_element(Shape shape, Index width, const Source& value);

  Device& device_;
  Part part_;
  MatrixLayout layout_;
  scheme::Equation equation_;
  scheme::IntegrationTask task_{};
  SparsePattern pattern_;
  Buffer coordinates_;
  ByShape<Batch> batches_;
  Buffer matrices_;
  Buffer sources_;
  Buffer starts_;
  Buffer targets_;
  Buffer sums_;
  TeamKernels assembly_;
  std::unique_ptr<Stream> stream_;
};

/// How long the steps took. Assembly is the gathering and the sums.
struct StepSeconds {
  double integrate = 0;
  double assemble = 0;

  double both() const { return integrate + assemble; }
};

/// These take all shares through one step, and through each in turn.
double time_step(std::span<const std::unique_ptr<Share>> shares, void (Share::*step)());
StepSeconds time_steps(std::span<const std::unique_ptr<Share>> shares);

/// That find a pattern for this device. Each needs a word for every row, so there are at most 16.
int pattern_threads(const DeviceDescription& device);

}  // namespace halocell::workloads::fem
