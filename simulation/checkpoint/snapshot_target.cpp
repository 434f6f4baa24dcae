#include "simulation/checkpoint/snapshot_target.hpp"

#include <fcntl.h>

#include <numeric>

#include "base/progress.hpp"
#include "base/text.hpp"
#include "engine/tiles.hpp"
#include "io/checkpoint/direct_cells.hpp"
#include "simulation/checkpoint/redistribution.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {

namespace fs = std::filesystem;

namespace {

/// Of the ranks, on the node that has the most.
double share_of_node(const comm::World& world) { return world.max(world.node().size()) / world.size(); }

}  // namespace

/// A file aside, as one rank knows it.
struct SnapshotTarget::Draft {
  void write_tiles() {
    const io::DirectCells file(aside, header.run, offsets);
    for (Tile& tile : tiles) {
      bands.push_back(tile.box());
      file.write(Tile(std::move(tile)));
      ProgressListener::note_progress();
    }
    io::sync_and_forget(aside);
  }

  void read_back() {
    offsets.empty() ? sum_parts(io::CheckpointReader(aside)) : sum_parts(io::DirectCells(aside, header.run, offsets));
  }

  template <class File>
  void sum_parts(const File& file) {
    const io::CheckpointParts parts = io::CheckpointParts::of(header.run);
    part_totals.resize(Box::of_size(parts.counts()).cells());
    for (const Box& band : bands) {
      const Tile tile = file.read(band);
      parts.for_each(band, [&](Index part, const Box& cells) {
        part_totals[part] = engine::combined(part_totals[part], engine::totals_of(tile, cells.intersection(band)));
      });
      ProgressListener::note_progress();
    }
  }

  std::vector<std::uint64_t> checksums() const {
    std::vector<std::uint64_t> all(part_totals.size());
    std::ranges::transform(part_totals, all.begin(), &Totals::checksum);
    return all;
  }

  io::CheckpointHeader header;
  fs::path aside;
  /// These two are empty where HDF5 writes the cells.
  std::vector<Tile> tiles;
  std::vector<Index> offsets;
  /// Those that this rank has written.
  std::vector<Box> bands;
  std::vector<Totals> part_totals;
};

SnapshotTarget::SnapshotTarget(fs::path path, const comm::World& world) : path_(std::move(path)), world_(world) {
  world_.patiently([&] {
    world_.on_root([&] { paths_.emplace(path_); });
    if (world_.size() > 1) try_sharing();
  });
}

void SnapshotTarget::try_sharing() {
  const fs::path aside = begin({});
  if (io::writes_in_parallel()) {
    io::CheckpointWriter file = open(aside);
    agree([&] { file.close(); });
  }
  discard();
}

void SnapshotTarget::agree(const std::function<void()>& work) const {
  world_.agree([&] { with_origin("cannot write " + path_.string(), work); });
}

// The ranks that finish first can sleep at its end, where MPI-IO would have them spin.
void SnapshotTarget::deal(const std::function<void()>& work) const {
  world_.patiently([&] {
    try {
      work();
    } catch (const InputError& cause) {
      // The other ranks know nothing of it, so the run cannot go on as it does after a full disk.
      if (world_.size() > 1) throw Failure("cannot write {}: {}", path_.string(), cause.what());
      throw;
    }
  });
}

fs::path SnapshotTarget::begin(const io::CheckpointHeader& header) {
  fs::path aside;
  agree([&] {
    if (paths_) io::lay_out_checkpoint(aside = paths_->begin(), header);
  });
  aside = world_.broadcast(aside);
  agree([&] {
    if (Descriptor(::open(aside.c_str(), O_RDWR | O_CLOEXEC))) return;
    throw InputError("{}. All ranks must share its folder", error_text(errno));
  });
  return aside;
}

io::CheckpointWriter SnapshotTarget::open(const fs::path& aside) const {
  try {
    return {aside, world_.size() > 1 ? world_.communicator() : MPI_COMM_NULL};
  } catch (const InputError& cause) {
    // Ranks that did open it could never close it, so they cannot be asked to agree.
    if (world_.size() > 1) throw Failure("cannot open {} with MPI-IO: {}", path_.string(), cause.what());
    throw InputError("cannot write {}: {}", path_.string(), cause.what());
  }
}

std::vector<Box> SnapshotTarget::write_cells(const fs::path& aside, engine::Engine& engine) const {
  std::optional<io::CheckpointWriter> file;
  std::vector<Box> bands;
  std::exception_ptr failure;
  const auto write_band = [&](const Tile& tile) {
    bands.push_back(tile.box());
    try {
      if (!failure) file->write(tile);
    } catch (const InputError&) {
      failure = std::current_exception();
    }
  };
  world_.patiently([&] { file.emplace(open(aside)); });
  deal([&] { redistribute_bands(engine, write_band); });
  const auto close = [&] {
    file->close();
    if (failure) std::rethrow_exception(failure);
    io::sync_and_forget(aside);
  };
  world_.patiently([&] { agree(close); }, real(engine.plan().problem().packed_bytes()) * share_of_node(world_));
  return bands;
}

std::vector<Box> SnapshotTarget::write_on_root(const fs::path& aside, engine::Engine& engine) const {
  std::vector<Box> bands;
  const auto write_scene = [&](const Scene& scene) {
    with_origin("cannot write " + path_.string(), [&] {
      io::CheckpointWriter file(aside, MPI_COMM_NULL);
      for_each_band(scene.problem.grid(), scene.problem.format(),
                    [&](const Box& band) { file.write(scene.source(bands.emplace_back(band))); });
      file.close();
      io::sync_and_forget(aside);
    });
  };
  world_.patiently([&] { look_on_root(engine, write_scene); }, real(engine.plan().problem().packed_bytes()));
  return bands;
}

std::vector<WritingStage> SnapshotTarget::last_stages(const std::shared_ptr<Draft>& draft, bool keep_previous) {
  const auto complete = [this, draft](double seconds) {
    engine::sum_over_ranks(draft->part_totals, world_);
    agree([&] {
      const std::vector<Totals>& parts = draft->part_totals;
      if (std::accumulate(parts.begin(), parts.end(), Totals{}, engine::combined) != draft->header.totals)
        throw InputError("it reads back with other cells than were written. The disk may be full");
      if (paths_) io::finish_checkpoint(draft->aside, draft->checksums(), seconds);
    });
  };
  const auto sync = [this, draft] {
    if (paths_) io::sync_and_forget(draft->aside);
  };
  const auto check_header = [this, draft](double /*seconds*/) {
    agree([&] {
      if (!paths_) return;
      const io::CheckpointReader file(draft->aside);
      if (file.header().totals != draft->header.totals || file.read_parts().second != draft->checksums())
        throw InputError("its header reads back wrong");
    });
  };
  const auto commit = [this, keep_previous] {
    if (paths_) paths_->commit(keep_previous);
  };
  return {{[draft] { draft->read_back(); }, complete}, {sync, check_header}, {commit}};
}

double SnapshotTarget::write(const io::CheckpointHeader& header, engine::Engine& engine, bool keep_previous) {
  const Stopwatch writing;
  try {
    const auto draft = std::make_shared<Draft>(Draft{header});
    world_.patiently([&] { draft->aside = begin(header); });
    const bool is_on_root = header.run.plane || (world_.size() > 1 && !io::writes_in_parallel());
    draft->bands = is_on_root ? write_on_root(draft->aside, engine) : write_cells(draft->aside, engine);
    for (const WritingStage& stage : last_stages(draft, keep_previous)) {
      world_.patiently([&] {
        agree(stage.own);
        if (stage.joint) stage.joint(writing.seconds());
      });
    }
  } catch (const InputError&) {
    discard();
    throw;
  }
  return world_.max(writing.seconds());
}

std::vector<WritingStage> SnapshotTarget::stages_for(const io::CheckpointHeader& header, std::vector<Tile> tiles,
                                                     bool keep_previous) {
  const auto draft = std::make_shared<Draft>(Draft{.header = header, .tiles = std::move(tiles)});
  world_.patiently([&] {
    draft->aside = begin(header);
    agree([&] {
      if (paths_) draft->offsets = io::CheckpointReader(draft->aside).cell_offsets();
    });
    draft->offsets = world_.all_gather_values(draft->offsets).front();
  });
  std::vector<WritingStage> stages = last_stages(draft, keep_previous);
  stages.insert(stages.begin(), {[draft] { draft->write_tiles(); },
                                 {},
                                 real(io::checkpoint_bytes(header)) * (header.run.plane ? 1 : share_of_node(world_))});
  return stages;
}

void SnapshotTarget::discard() {
  if (paths_) paths_->discard();
}

}  // namespace halocell::simulation
