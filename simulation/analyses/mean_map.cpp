#include "simulation/analyses/mean_map.hpp"

#include "base/text.hpp"
#include "engine/analysis/replica_means.hpp"
#include "io/rasters/geotiff_writer.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

enum class MapKind { kGeoTiff, kArray, kPicture };

MapKind kind_of_map(const fs::path& path) {
  const std::string extension = lower_case(path.extension().string());
  if (extension == ".tif" || extension == ".tiff") return MapKind::kGeoTiff;
  if (extension == ".npy") return MapKind::kArray;
  if (extension == ".png") return MapKind::kPicture;
  throw InputError("a map's name must end in .tif, .npy or .png, and {} does not", path.string());
}

/// Runs `reader` on the first rank, while the others take part in each box that it asks for. Those count from `corner`.
void read_means(engine::Engine& engine, engine::Sampler& sampler, const NamedQuantity& quantity, const Point& corner,
                const std::function<void(const io::BandSource&)>& reader) {
  const comm::World& world = engine.world();
  std::exception_ptr refusal;
  const auto means_of = [&](const Box& box) {
    std::vector<double> means;
    engine.inspect([&] { means = engine::replica_means(sampler, quantity, box); });
    return means;
  };
  // An empty box means that the first rank has finished.
  const auto serve = [&] {
    for (Box box = world.broadcast_value(Box{}); !box.empty(); box = world.broadcast_value(Box{})) means_of(box);
  };
  const auto lead = [&] {
    try {
      reader([&](const Box& box, Index /*band*/, std::span<double> values) {
        std::ranges::copy(means_of(world.broadcast_value(box.shifted(corner))), values.begin());
      });
    } catch (const InputError& error) {
      if (dynamic_cast<const comm::SharedByAllRanks*>(&error) != nullptr) throw;
      refusal = std::current_exception();
    }
    world.broadcast_value(Box{});
  };
  world.without_deadline([&] { world.is_root() ? lead() : serve(); });
  world.agree([&] {
    if (refusal) std::rethrow_exception(refusal);
  });
}

/// The mean in each pixel, of one slice whose corner the source starts at.
ValueMap scaled_down(const Box& slice, Index longest_side, const io::BandSource& source) {
  const DensityMap pixels(slice, longest_side);
  ValueMap map{pixels.width, pixels.height, std::vector<double>(pixels.counts.size())};
  for_each_piece(
      Box::of_size(slice.size()), engine::piece_size(slice.size(), io::kBandSourceCells), [&](const Box& band) {
        std::vector<double> values(band.cells());
        source(band, 0, values);
        for_each_point(band, [&](const Point& cell) {
          map.values[cell[kY] / pixels.scale * map.width + cell[kX] / pixels.scale] += values[band.index_of(cell)];
        });
      });
  for (Index i = 0; i < std::ssize(map.values); ++i)
    map.values[i] /= real(pixels.cells_in(i % map.width, i / map.width));
  return map;
}

}  // namespace

void check_mean_map(const fs::path& path, const Outputs& request, const Problem& problem) {
  const MapKind kind = kind_of_map(path);
  const Box box = mapped_box(request, problem);
  if (box.empty()) throw InputError("the window of a map must lie within the grid of one replica");
  if (kind == MapKind::kGeoTiff) io::check_geotiff_holds(path, box.size(), 1);
  if (kind == MapKind::kPicture && problem.dimensions() == 1)
    throw InputError("the map of a one-dimensional rule is no picture: write it to .npy, not {}", path.string());
}

void write_mean_map(const fs::path& path, const NamedQuantity& quantity, const Outputs& request, engine::Engine& engine,
                    engine::Sampler& sampler) {
  constexpr FieldType kDouble{FieldType::kReal, 8};
  const Problem& problem = sampler.problem();
  const Box box = mapped_box(request, problem);
  if (kind_of_map(path) == MapKind::kPicture) {
    const Box slice = box.slice(box.low[kZ] + box.extent(kZ) / 2);
    ValueMap map;
    read_means(engine, sampler, quantity, slice.low,
               [&](const io::BandSource& source) { map = scaled_down(slice, request.picture_size, source); });
    const bool is_chance = !problem.has_fields() && (quantity.index >= 0 || problem.rule->states() == 2);
    return save_map(path, request, engine, slice, map, quantity.name,
                    is_chance ? std::optional(ValueRange{0, 1}) : std::nullopt);
  }
  read_means(engine, sampler, quantity, box.low, [&](const io::BandSource& source) {
    if (kind_of_map(path) == MapKind::kArray)
      return io::write_npy_bands(path, box.size(), problem.dimensions(), kDouble, {quantity.name}, source);
    io::write_geotiff(path, box.size(), kDouble, {quantity.name},
                      problem.georeference ? std::optional(problem.georeference->from(box.low)) : std::nullopt, source);
  });
}

}  // namespace halocell::simulation
