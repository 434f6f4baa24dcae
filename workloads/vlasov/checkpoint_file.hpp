// A cluster's checkpoint as an HDF5 file. docs/formats.md describes it. Every failure is an InputError, which has the
// cause but not the file's name.
#pragma once

#include "io/hdf5.hpp"
#include "workloads/vlasov/cluster.hpp"

namespace halocell::workloads::vlasov {

/// All but the particles.
struct SavedCluster {
  /// The start and the grid, in words. A run goes on only from a checkpoint with the same.
  std::string identity;
  Index particles = 0;
  std::uint64_t checksum = 0;
  GridState grid;
  History history;
};

class ClusterWriter {
 public:
  ClusterWriter(const std::filesystem::path& path, const SavedCluster& saved);

  /// The particles, in their order.
  void append(std::span<const Particle> piece);
  void close();

 private:
  io::hdf5::Handle file_;
  io::hdf5::Handle particles_;
  Index written_ = 0;
};

class ClusterReader {
 public:
  /// It checks all but the particles.
  explicit ClusterReader(const std::filesystem::path& path);

  const SavedCluster& saved() const { return saved_; }
  /// This must outlive it.
  ParticleSource particles() const;

 private:
  io::hdf5::Handle file_;
  io::hdf5::Handle particles_;
  SavedCluster saved_;
};

/// Of those in the range, as the devices would add it up.
std::uint64_t checksum_of(const ParticleSource& source, const Range& range);

}  // namespace halocell::workloads::vlasov
