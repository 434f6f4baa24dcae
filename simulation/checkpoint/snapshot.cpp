#include "simulation/checkpoint/snapshot.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <numeric>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "engine/tiles.hpp"
#include "io/rasters/raster.hpp"
#include "io/record/record_json.hpp"
#include "simulation/outputs/pictures.hpp"
#include "simulation/setup/boxed_soup.hpp"

namespace halocell::simulation {

namespace fs = std::filesystem;

namespace {

std::string describe_file(const std::string& source) {
  const io::FileMark mark = io::mark_of(io::raster_file(source));
  const std::string part = io::raster_part(source);
  return fmt::format("{} and CRC-32 {:08x}{}", counted(mark.bytes, "byte"), mark.crc,
                     part.empty() ? "" : ", part " + part);
}

std::string describe_layer(const LayerFile& file) {
  return fmt::format("a file with {}{}{}", describe_file(file.source),
                     file.frames > 1 ? fmt::format(", changing every {}", file.every) : "",
                     file.no_data ? fmt::format(", and {} for no data", *file.no_data) : "");
}

std::string describe_inputs(const Setup& setup) {
  if (const io::CheckpointReader* checkpoint = input_checkpoint(setup))
    return "checksum " + io::format_checksum(checkpoint->header().totals.checksum);
  if (!setup.from_input) return describe_file(*setup.input);
  std::map<std::string, std::string> files;
  std::string all;
  for (const Replica& replica : *setup.problem.replicas) {
    if (!files.contains(replica.input)) files[replica.input] = describe_file(replica.input);
    all += files[replica.input];
  }
  return "a file for each replica, with digest " + digest(all);
}

}  // namespace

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
  if (paths_) paths_->discard();
}

void SnapshotTarget::agree(const std::function<void()>& work) const {
  world_.agree([&] { with_origin("cannot write " + path_.string(), work); });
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
  // The ranks that finish first can sleep at its end, where MPI-IO would have them spin.
  world_.patiently([&] {
    file.emplace(open(aside));
    try {
      redistribute_bands(engine, write_band);
    } catch (const InputError& cause) {
      // The other ranks know nothing of it, so the run cannot go on as it does after a full disk.
      if (world_.size() > 1) throw Failure("cannot write {}: {}", path_.string(), cause.what());
      throw;
    }
  });
  const auto close = [&] {
    file->close();
    if (failure) std::rethrow_exception(failure);
    io::sync_and_forget(aside);
  };
  world_.patiently([&] { agree(close); },
                   real(engine.plan().problem().packed_bytes()) * world_.max(world_.node().size()) / world_.size());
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

std::vector<std::uint64_t> SnapshotTarget::verify(const fs::path& aside, const std::vector<Box>& bands,
                                                  const io::CheckpointHeader& header) const {
  const io::CheckpointParts parts = io::CheckpointParts::of(header.run);
  std::vector<Totals> all_totals(Box::of_size(parts.counts()).cells());
  agree([&] {
    const io::CheckpointReader file(aside);
    for (const Box& band : bands) {
      const Tile tile = file.read(band);
      parts.for_each(band, [&](Index part, const Box& cells) {
        all_totals[part] = engine::combined(all_totals[part], engine::totals_of(tile, cells.intersection(band)));
      });
    }
  });
  engine::sum_over_ranks(all_totals, world_);
  agree([&] {
    if (std::accumulate(all_totals.begin(), all_totals.end(), Totals{}, engine::combined) == header.totals) return;
    throw InputError("it reads back with other cells than were written. The disk may be full");
  });
  std::vector<std::uint64_t> checksums(all_totals.size());
  std::ranges::transform(all_totals, checksums.begin(), &Totals::checksum);
  return checksums;
}

double SnapshotTarget::write(const io::CheckpointHeader& header, engine::Engine& engine, bool keep_previous) {
  const Stopwatch writing;
  try {
    fs::path aside;
    std::vector<std::uint64_t> checksums;
    world_.patiently([&] { aside = begin(header); });
    const bool is_on_root = header.run.plane || (world_.size() > 1 && !io::writes_in_parallel());
    const std::vector<Box> bands = is_on_root ? write_on_root(aside, engine) : write_cells(aside, engine);
    world_.patiently([&] { checksums = verify(aside, bands, header); });
    world_.patiently([&] {
      agree([&] {
        if (!paths_) return;
        io::finish_checkpoint(aside, checksums, writing.seconds());
        io::sync_and_forget(aside);
        if (const io::CheckpointReader file(aside);
            file.header().totals != header.totals || file.read_parts().second != checksums)
          throw InputError("its header reads back wrong");
        paths_->commit(keep_previous);
      });
    });
  } catch (const InputError&) {
    if (paths_) paths_->discard();
    throw;
  }
  return world_.max(writing.seconds());
}

io::RunIdentity identity_of(const Setup& setup, const comm::World& world) {
  const auto on_root = [&](const std::function<std::string()>& describe) {
    std::string text;
    world.without_deadline([&] {
      if (world.is_root()) text = describe();
    });
    return world.broadcast(text);
  };
  io::RunIdentity run = io::identity_of(setup.problem);
  run.start_generation = setup.start_generation;
  if (setup.soup) std::tie(run.soup, run.seed) = std::tie(setup.soup->density, setup.soup->seed);
  const Point place = run.plane ? run.plane->corner + setup.offset : setup.offset;
  if (setup.has_boxed_soup())
    run.data["soup's box"] = input_at(format_soup_box(*setup.soup->box, run.dimensions), place, run.dimensions);
  for (const LayerFile& file : setup.layers)
    run.data["layer " + as_field_rule(*setup.problem.rule)->program().layers[file.layer].name] =
        on_root([&] { return describe_layer(file); });
  if (setup.input)
    run.input = input_at("with " + on_root([&] { return describe_inputs(setup); }), place, run.dimensions);
  return run;
}

std::string input_at(const std::string& input, const Point& place, int dimensions) {
  return fmt::format("{} at ({})", input.substr(0, input.find(" at (")), format_point(place, dimensions));
}

io::CheckpointHeader header_of(const io::RunIdentity& run, const Record& record) {
  io::CheckpointHeader header{.run = run,
                              .generation = record.generation,
                              .steps = record.steps_before + record.problem.steps + record.steps_left,
                              .totals = record.totals,
                              .attempts = record.earlier_attempts};
  if (record.live) {
    header.run.grid.size = record.live->box.size();
    header.run.plane = record.live->plane;
  }
  header.attempts.push_back({record.start_generation, record.generation, std::string(name_of(record.device.kind)),
                             record.placement.ranks, record.placement.devices(), record.step_seconds,
                             record.total_seconds});
  return header;
}

}  // namespace halocell::simulation
