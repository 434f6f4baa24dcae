#include "simulation/written_layers.hpp"

#include <cstring>

#include "simulation/setup/stages.hpp"
#include "simulation/window_values.hpp"

namespace halocell::simulation {
namespace {

constexpr std::string_view kWrittenLayerMark = "what was written into it, with checksum ";

engine::StoredArray stored_layer(const Problem& problem, std::size_t layer) {
  return {as_field_rule(*problem.rule)->program().layers[layer], layer, true};
}

/// A sum over cells, so that any layout gives the same.
std::uint64_t layer_checksum(const Problem& problem, const Box& band, std::span<const std::byte> values) {
  const std::size_t bytes = values.size() / band.cells();
  const std::byte* value = values.data();
  std::uint64_t sum = 0;
  for_each_point(band, [&](const Point& cell) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, value, bytes);
    value += bytes;
    sum += kernel::mix(kernel::mix(problem.grid().index_of(cell) + 1) + bits);
  });
  return sum;
}

std::uint64_t layer_checksum(const Problem& problem, engine::Block& block, const engine::StoredArray& layer) {
  const auto host = engine::ArrayDevice::host_beside(block);
  std::vector<std::byte> values;
  std::uint64_t sum = 0;
  for_each_band(block.owned().intersection(problem.replica_box(0)), CellFormat::of_words(8), [&](const Box& band) {
    values.resize(band.cells() * layer.field.bytes());
    engine::read_layer(block, layer, engine::BoxValues{band}.dense_at(values.data(), layer.type()), *host);
    sum += layer_checksum(problem, band, values);
  });
  return sum;
}

std::string written_layer_mark(std::uint64_t checksum) { return fmt::format("{}{:016x}", kWrittenLayerMark, checksum); }

WindowValues whole_layer(const Problem& problem, std::size_t index, void* values, engine::ArrayDevice& host) {
  const engine::StoredArray layer = stored_layer(problem, index);
  return {layer, {engine::BoxValues{problem.replica_box(0)}.dense_at(values, layer.type())}, &host};
}

}  // namespace

void mark_written_layers(engine::Engine& engine, io::RunIdentity& run) {
  const Problem& problem = engine.plan().problem();
  for (const auto& written : engine.blocks().front()->written_layers()) {
    const engine::StoredArray layer = stored_layer(problem, written.first);
    std::uint64_t sum = 0;
    for (const auto& block : engine.blocks()) {
      std::optional<std::uint64_t>& part = block->written_layers().at(layer.index);
      if (!part) part = layer_checksum(problem, *block, layer);
      sum += *part;
    }
    engine.world().sum({&sum, 1});
    run.data["layer " + layer.field.name] = written_layer_mark(sum);
  }
}

void recognise_written_layers(const Setup& setup, const io::RunIdentity& wanted, io::RunIdentity& found) {
  for (const LayerFile& file : setup.layers) {
    const auto mark = found.data.find("layer " + stored_layer(setup.problem, file.layer).field.name);
    if (mark == found.data.end() || !mark->second.starts_with(kWrittenLayerMark) || file.frames > 1) continue;
    std::uint64_t sum = 0;
    read_layer_file(file, setup.problem, [&](const Box& band, std::span<const std::byte> values) {
      sum += layer_checksum(setup.problem, band, values);
    });
    if (mark->second == written_layer_mark(sum)) mark->second = wanted.data.at(mark->first);
  }
}

KeptLayers::KeptLayers(engine::Engine& engine) {
  const Problem& problem = engine.plan().problem();
  for (const auto& written : engine.blocks().front()->written_layers()) {
    std::vector<std::byte>& values = values_[written.first];
    values.resize(problem.replica_cells() * stored_layer(problem, written.first).field.bytes());
    const auto host = engine::ArrayDevice::host_beside(*engine.blocks().front());
    read_window(engine, whole_layer(problem, written.first, values.data(), *host));
  }
}

void KeptLayers::restore(engine::Engine& engine) const {
  for (const auto& [layer, values] : values_) {
    const auto host = engine::ArrayDevice::host_beside(*engine.blocks().front());
    write_window(engine, whole_layer(engine.plan().problem(), layer, const_cast<std::byte*>(values.data()), *host));
  }
}

}  // namespace halocell::simulation
