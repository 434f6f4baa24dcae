#include "plan/layer_store.hpp"

#include "compiler/ir/field_rule.hpp"

namespace halocell {

LayerStore::LayerStore(const Problem& problem, const Box& owned, const Point& margin) {
  const FieldRule* rule = as_field_rule(*problem.rule);
  if (rule == nullptr || rule->program().layers.empty()) return;
  box = owned.grown(margin).intersection(problem.live_box());
  for (int axis = 0; axis < kAxes; ++axis) {
    if (axis < problem.ghost_axes() && box.extent(axis) < problem.size[axis]) continue;
    box.low[axis] = 0;
    box.high[axis] = problem.replica_size()[axis];
  }
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    box.low[axis] -= rule->reach();
    box.high[axis] += rule->reach();
  }
  layer_cells = round_up(box.cells(), sizeof(double));
  bytes = layer_cells * packed_cell_bytes(rule->program().layers);
}

}  // namespace halocell
