// Reads layers into the blocks that need them, a band at a time and with their ghost cells, so that none is exchanged.
#include <cmath>
#include <cstring>

#include "io/rasters/raster.hpp"
#include "plan/field_tile.hpp"
#include "simulation/setup/stages.hpp"

namespace halocell::simulation {
namespace {

/// Cells along one axis of a band whose sources in the file lie together.
struct Stretch {
  Index first = 0;
  std::vector<Index> sources;
  Index low = 0;
  Index high = 0;
};

/// Sources no more than `gap` apart count as together. Cells beyond a dead or fixed edge have none.
std::vector<Stretch> stretches(const Box& band, int axis, Index gap, const Problem& problem) {
  std::vector<Stretch> all;
  for (Index at = band.low[axis]; at < band.high[axis]; ++at) {
    const std::optional<Index> source = source_of(at, problem.replica_size()[axis], problem.boundaries[axis]);
    if (!source) continue;
    if (all.empty() || std::abs(*source - all.back().sources.back()) > gap) all.push_back({at, {}, *source, *source});
    all.back().sources.push_back(*source);
    all.back().low = std::min(all.back().low, *source);
    all.back().high = std::max(all.back().high, *source + 1);
  }
  return all;
}

class LayerReader {
 public:
  LayerReader(const LayerFile& file, Index frame, const Problem& problem)
      : file_(file),
        frame_(frame),
        problem_(problem),
        layer_(as_field_rule(*problem.rule)->program().layers[file.layer]),
        raster_(io::open_raster(file.source, problem.dimensions())) {}

  void read(const Box& band, std::span<std::byte> bytes) {
    // Both ends of a row come in one read, since some files can be decoded only from the top down.
    constexpr Index kMaxReadCells = Index{1} << 20;
    std::ranges::fill(bytes, std::byte{});
    const std::vector<Stretch> across =
        stretches(band, kX, problem_.size[kX] <= kMaxReadCells ? kMaxReadCells : 1, problem_);
    Index widest = band.extent(kX);
    for (const Stretch& x : across) widest = std::max(widest, x.high - x.low);
    for_each_piece(band, {band.extent(kX), std::max<Index>(kMaxReadCells / widest, 1), 1}, [&](const Box& rows) {
      for (const Stretch& z : stretches(rows, kZ, 1, problem_)) {
        for (const Stretch& y : stretches(rows, kY, 1, problem_)) {
          for (const Stretch& x : across) read(x, y, z, band, bytes);
        }
      }
    });
  }

 private:
  void read(const Stretch& x, const Stretch& y, const Stretch& z, const Box& band, std::span<std::byte> bytes) {
    const Box box{{x.low, y.low, z.low}, {x.high, y.high, z.high}};
    values_.resize(box.cells());
    raster_->read(box, frame_, values_);
    for (Index row = 0; row < std::ssize(y.sources); ++row) {
      std::byte* to = &bytes[band.index_of({x.first, y.first + row, z.first}) * layer_.bytes()];
      const Index start = box.index_of({0, y.sources[row], z.low});
      for (const Index column : x.sources) {
        const std::uint64_t bits = bits_of(values_[start + column], {column, y.sources[row], z.low});
        std::memcpy(to, &bits, layer_.bytes());
        to += layer_.bytes();
      }
    }
  }

  std::uint64_t bits_of(double value, const Point& cell) const {
    if (std::isnan(value)) value = file_.no_data.value_or(value);
    if (const auto bits = std::isfinite(value) ? stored_bits(layer_.type, value) : std::nullopt) return *bits;
    const std::string place = fmt::format("({}){}", format_point(cell, problem_.dimensions()),
                                          file_.frames > 1 ? fmt::format(" of frame {}", frame_) : "");
    if (std::isnan(value)) {
      throw InputError("{} has no data at {}. Say what the layer holds in such cells, as in --no-data {}=0",
                       file_.source, place, layer_.name);
    }
    throw InputError("{} has {} at {}, which does not fit the layer {}", file_.source, value, place,
                     layer_.declaration());
  }

  const LayerFile& file_;
  Index frame_;
  const Problem& problem_;
  const Field& layer_;
  std::unique_ptr<io::Raster> raster_;
  std::vector<double> values_;
};

}  // namespace

void load_layers(const Setup& setup, Index generation, std::optional<Index> before, engine::Engine& engine) {
  for (const LayerFile& file : setup.layers) {
    if (before && file.frame_at(*before) == file.frame_at(generation)) continue;
    engine.world().patiently([&] {
      engine.world().agree([&] {
        LayerReader reader(file, file.frame_at(generation), setup.problem);
        engine.write_layer(file.layer, [&](const Box& band, std::span<std::byte> bytes) { reader.read(band, bytes); });
      });
    });
  }
}

void read_layer_file(const LayerFile& file, const Problem& problem,
                     const std::function<void(const Box&, std::span<const std::byte>)>& sink) {
  LayerReader reader(file, 0, problem);
  std::vector<std::byte> bytes;
  for_each_band(problem.replica_box(0), CellFormat::of_words(8), [&](const Box& band) {
    bytes.resize(band.cells() * as_field_rule(*problem.rule)->program().layers[file.layer].bytes());
    reader.read(band, bytes);
    sink(band, bytes);
  });
}

void check_later_frames(const Setup& setup, Index generation, engine::Engine& engine) {
  const comm::World& world = engine.world();
  std::vector<std::byte> bytes;
  Index turn = 0;
  const auto check = [&](const LayerFile& file, Index frame) {
    LayerReader reader(file, frame, setup.problem);
    for_each_band(setup.problem.replica_box(0), CellFormat::of_words(8), [&](const Box& band) {
      bytes.resize(band.cells() * sizeof(double));
      reader.read(band, bytes);
    });
  };
  world.patiently([&] {
    world.agree([&] {
      for (const LayerFile& file : setup.layers) {
        const Index last = file.frame_at(setup.start_generation + setup.problem.steps);
        for (Index frame = file.frame_at(generation) + 1; frame <= last; ++frame) {
          if (turn++ % world.size() == world.rank()) check(file, frame);
        }
      }
    });
  });
}

}  // namespace halocell::simulation
