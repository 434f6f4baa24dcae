#include "workloads/vlasov/checkpoints.hpp"

#include <fmt/ranges.h>

#include "base/text.hpp"
#include "io/checkpoint/checkpoint_file.hpp"

namespace halocell::workloads::vlasov {
namespace {

namespace fs = std::filesystem;

std::pair<Index, bool> moment_of(const Cluster& cluster) {
  return {cluster.steps(), cluster.ending() == scheme::kTrapped};
}

}  // namespace

Checkpoints::Checkpoints(api::Checkpoints request, std::string identity, const comm::World& world, Reporter& reporter)
    : request_(std::move(request)), identity_(std::move(identity)), world_(world), reporter_(reporter) {
  world.on_root([&] { paths_.emplace(request_.path); });
  for (const fs::path& path : {request_.path, io::previous_checkpoint(request_.path)}) {
    if (std::error_code missing; world.broadcast_value(fs::exists(path, missing))) found_.push_back(path);
  }
  world.agree([&] {
    if (found_.empty() || request_.resume) return;
    throw InputError("{} is there already: give --resume to go on from it, or remove it", found_.front().string());
  });
}

bool Checkpoints::restore(Cluster& cluster, Index steps) {
  std::vector<std::string> faults;
  for (const fs::path& path : found_) {
    if (const std::optional<std::string> fault = try_to_restore(path, cluster, steps)) {
      faults.push_back(fmt::format("cannot go on from {}: {}", path.string(), *fault));
      continue;
    }
    if (!faults.empty()) reporter_.warning(faults.front());
    if (path == request_.path) newest_ = moment_of(cluster);
    reporter_.note(fmt::format("going on from step {} of {}", cluster.steps(), path.string()));
    return true;
  }
  world_.agree([&] {
    if (!faults.empty()) throw InputError("{}", fmt::join(faults, "; "));
  });
  return false;
}

std::optional<std::string> Checkpoints::try_to_restore(const fs::path& path, Cluster& cluster, Index steps) {
  std::optional<ClusterReader> reader;
  bool is_refused = false;  // And not merely damaged, so that the one before must not take its place.
  try {
    world_.agree([&] {
      try {
        reader.emplace(path);
      } catch (const io::NewerCheckpoint&) {
        is_refused = true;
        throw;
      } catch (const InputError&) {
        is_refused = io::peek_checkpoint(path).has_value();
        throw;
      }
      const SavedCluster& saved = reader->saved();
      is_refused = saved.identity != identity_ || saved.particles != cluster.problem().particles ||
                   std::ssize(saved.grid.nodes) != cluster.problem().cells + 1;
      if (is_refused)
        throw InputError("{} is of another run\n  there: {}\n  here:  {}", path.string(), saved.identity, identity_);
      is_refused = saved.grid.status.step > steps;
      if (is_refused)
        throw InputError("{} is at step {}, which is past --steps {}", path.string(), saved.grid.status.step, steps);
    });
    cluster.load(reader->particles());
  } catch (const InputError& fault) {
    if (world_.any(is_refused)) throw;
    return fault.what();
  }
  if (cluster.totals().checksum != reader->saved().checksum) return "its particles are damaged";
  cluster.resume(reader->saved().grid, reader->saved().history);
  return std::nullopt;
}

void Checkpoints::save(Cluster& cluster) {
  if (newest_ == moment_of(cluster)) return;
  const Stopwatch watch;
  const SavedCluster saved{identity_, cluster.problem().particles, cluster.totals().checksum, cluster.grid_state(),
                           cluster.history()};
  try {
    world_.without_deadline([&] { write(cluster, saved); });
  } catch (const InputError& cause) {
    if (paths_) paths_->discard();
    world_.agree([&] { throw InputError("cannot write {}: {}", request_.path.string(), cause.what()); });
  }
  newest_ = moment_of(cluster);
  seconds_ = watch.seconds();
}

void Checkpoints::write(Cluster& cluster, const SavedCluster& saved) {
  fs::path aside;
  std::optional<ClusterWriter> writer;
  world_.on_root([&] { writer.emplace(aside = paths_->begin(), saved); });
  cluster.gather([&](std::span<const Particle> piece) { writer->append(piece); });
  world_.on_root([&] {
    writer->close();
    io::sync_and_forget(aside);
    if (checksum_of(ClusterReader(aside).particles(), {0, saved.particles}) != saved.checksum)
      throw InputError("what was read back is not what was written");
    // A damaged file at the path must not take the place of the whole one before it.
    paths_->commit(newest_.has_value());
  });
}

}  // namespace halocell::workloads::vlasov
