// A run's checkpoints: finds the one to go on from, and writes the next.
#pragma once

#include "io/checkpoint/checkpoint_paths.hpp"
#include "workloads/vlasov/checkpoint_file.hpp"

namespace halocell::workloads::vlasov {

/// Every call is collective. The first rank writes, and all read.
class Checkpoints {
 public:
  /// Takes the path for this run. Throws InputError if a checkpoint is there and the run is not to resume.
  Checkpoints(api::Checkpoints request, std::string identity, const comm::World& world, Reporter& reporter);

  /// Loads the newest whole checkpoint. False if there is no file. Throws InputError if all are damaged, or if that one
  /// is another run's or past `steps`.
  bool restore(Cluster& cluster, Index steps);
  /// Writes aside, reads back, and only then renames. It does nothing if the newest has the same.
  void save(Cluster& cluster);

  /// That the last one took.
  std::optional<double> seconds() const { return seconds_; }

 private:
  /// Gives what is wrong with the file, if anything.
  std::optional<std::string> try_to_restore(const std::filesystem::path& path, Cluster& cluster, Index steps);
  void write(Cluster& cluster, const SavedCluster& saved);

  api::Checkpoints request_;
  std::string identity_;
  const comm::World& world_;
  Reporter& reporter_;
  /// On the first rank.
  std::optional<io::CheckpointPaths> paths_;
  /// Those that are there, the newest first.
  std::vector<std::filesystem::path> found_;
  /// The step of the file at the path, and whether it is trapped. Empty unless that file is known to be whole.
  std::optional<std::pair<Index, bool>> newest_;
  std::optional<double> seconds_;
};

}  // namespace halocell::workloads::vlasov
