#include "compiler/diagram/layered_diagram.hpp"

#include <algorithm>

#include "compiler/diagram/interner.hpp"

namespace halocell {
namespace {

/// Entries that sifting may write in all: a few tenths of a second's worth.
constexpr std::size_t kSiftingBudget = std::size_t{1} << 25;

bool is_idle(const Layer& layer, std::size_t states) {
  for (std::size_t i = 0; i < layer.entries.size(); ++i) {
    if (layer.entries[i] != layer.entries[i - i % states]) return false;
  }
  return true;
}

/// A layer with one column for all the states that have the same effect in its cell, whatever the order of the cells.
/// A swap takes time as the square of the columns, and most tables of many states have few.
struct NarrowLayer {
  Offset cell;
  std::vector<std::uint32_t> column_of_state;
  std::size_t columns = 0;
  std::vector<std::uint32_t> entries;
};

using NarrowDiagram = std::vector<NarrowLayer>;

std::size_t nodes_in(const NarrowDiagram& diagram) {
  std::size_t nodes = 0;
  for (const NarrowLayer& layer : diagram) nodes += layer.entries.size() / layer.columns;
  return nodes;
}

NarrowLayer narrowed(const Layer& layer, std::size_t states) {
  const std::size_t nodes = layer.entries.size() / states;
  NarrowLayer narrow{layer.cell, std::vector<std::uint32_t>(states)};
  Interner columns;
  std::vector<std::uint32_t> column(nodes);
  for (std::size_t state = 0; state < states; ++state) {
    for (std::size_t node = 0; node < nodes; ++node) column[node] = layer.entries[node * states + state];
    narrow.column_of_state[state] = columns.number_of(column);
  }
  narrow.columns = columns.size();
  narrow.entries.reserve(nodes * narrow.columns);
  for (std::size_t node = 0; node < nodes; ++node) {
    for (std::uint32_t i = 0; i < narrow.columns; ++i) narrow.entries.push_back(columns[i][node]);
  }
  return narrow;
}

Layer widened(const NarrowLayer& narrow) {
  Layer layer{narrow.cell, {}};
  for (std::size_t start = 0; start < narrow.entries.size(); start += narrow.columns) {
    for (const std::uint32_t column : narrow.column_of_state) layer.entries.push_back(narrow.entries[start + column]);
  }
  return layer;
}

/// The upper layer keeps its nodes and their numbers, so no other layer changes.
void swap_layers(NarrowLayer& upper, NarrowLayer& lower) {
  Interner nodes;
  std::vector<std::uint32_t> swapped;
  std::vector<std::uint32_t> node(upper.columns);
  for (std::size_t start = 0; start < upper.entries.size(); start += upper.columns) {
    for (std::size_t first = 0; first < lower.columns; ++first) {
      for (std::size_t second = 0; second < upper.columns; ++second) {
        node[second] = lower.entries[upper.entries[start + second] * lower.columns + first];
      }
      swapped.push_back(nodes.number_of(node));
    }
  }
  std::swap(upper, lower);
  upper.entries = std::move(swapped);
  lower.entries = nodes.words();
}

/// Moves a layer up or down for as long as that looks hopeful, and keeps in `best` the smallest diagram on the way.
void slide(NarrowDiagram diagram, std::size_t place, bool down, NarrowDiagram& best, std::size_t& budget) {
  while (place != (down ? diagram.size() - 1 : 0) && nodes_in(diagram) <= 2 * nodes_in(best)) {
    const std::size_t upper = down ? place++ : --place;
    const std::size_t cost = diagram[upper].entries.size() * diagram[upper + 1].columns;
    if (cost > budget) return;
    budget -= cost;
    swap_layers(diagram[upper], diagram[upper + 1]);
    if (nodes_in(diagram) < nodes_in(best)) best = diagram;
  }
}

}  // namespace

std::size_t LayeredDiagram::entries() const {
  std::size_t count = 0;
  for (const Layer& layer : layers) count += layer.entries.size();
  return count;
}

LayeredDiagram without_idle_cells(LayeredDiagram diagram) {
  std::vector<Layer>& layers = diagram.layers;
  for (std::size_t i = layers.size(); i-- > 0 && layers.size() > 1;) {
    if (!is_idle(layers[i], diagram.states)) continue;
    if (i > 0) {
      for (std::uint32_t& entry : layers[i - 1].entries) entry = layers[i].entries[entry * diagram.states];
    }
    layers.erase(layers.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return diagram;
}

LayeredDiagram sifted(LayeredDiagram diagram) {
  NarrowDiagram best;
  best.reserve(diagram.layers.size());
  for (const Layer& layer : diagram.layers) best.push_back(narrowed(layer, diagram.states));
  std::size_t budget = kSiftingBudget;
  for (std::size_t before = SIZE_MAX; nodes_in(best) < before;) {
    before = nodes_in(best);
    for (const Layer& layer : diagram.layers) {
      const NarrowDiagram start = best;
      const std::size_t place = std::ranges::find(start, layer.cell, &NarrowLayer::cell) - start.begin();
      for (const bool down : {true, false}) slide(start, place, down, best, budget);
    }
  }
  std::ranges::transform(best, diagram.layers.begin(), widened);
  return diagram;
}

std::vector<int> classes_as_neighbours(const LayeredDiagram& diagram) {
  Interner columns;
  std::vector<int> classes(diagram.states);
  for (std::size_t state = 0; state < diagram.states; ++state) {
    std::vector<std::uint32_t> column;
    for (const Layer& layer : diagram.layers) {
      if (layer.cell == Offset{}) continue;
      for (std::size_t i = state; i < layer.entries.size(); i += diagram.states) column.push_back(layer.entries[i]);
    }
    classes[state] = static_cast<int>(columns.number_of(column));
  }
  return classes;
}

DecisionDiagram flattened(const LayeredDiagram& diagram) {
  DecisionDiagram flat{.states = static_cast<int>(diagram.states)};
  flat.entries.reserve(diagram.entries());
  for (const Layer& layer : diagram.layers) {
    flat.cells.push_back(layer.cell);
    const bool last = &layer == &diagram.layers.back();
    const std::size_t next_layer = flat.entries.size() + layer.entries.size();
    for (const std::uint32_t entry : layer.entries) {
      flat.entries.push_back(last ? entry : static_cast<std::uint32_t>(next_layer + entry * diagram.states));
    }
  }
  return flat;
}

}  // namespace halocell
