#include "io/checkpoint/checkpoint_pattern.hpp"

#include "compiler/ir/field_rule.hpp"
#include "plan/field_tile.hpp"

namespace halocell::io {
namespace {

bool differ_only_in_ranges(Fields a, Fields b) {
  for (Fields* fields : {&a, &b}) {
    for (Field& field : *fields) field.range.reset();
  }
  return a == b;
}

}  // namespace

CheckpointPattern::CheckpointPattern(const std::filesystem::path& path) : file_(path) {
  const RunIdentity& run = file_.header().run;
  header_ = {.rule = Sourced{run.rule, path.string()},
             .grid = run.grid,
             .frame = Box::of_size(run.grid.size),
             .frame_is_exact = true,
             .generation = file_.header().generation,
             .dimensions = run.dimensions,
             .given_fields = all_of(run.fields)};
  if (!run.plane) return;
  header_.grid.reset();
  header_.position = run.plane->corner;
  header_.background = run.plane->background;
  header_.rim = run.plane->rim;
}

void CheckpointPattern::read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const {
  const RunIdentity& run = file_.header().run;
  const Fields wanted_fields = fields_of(rule);
  if (!run.fields.empty() && !differ_only_in_ranges(run.fields, wanted_fields)) {
    throw InputError("{} has the fields {}, and {} has {}", file_.path().string(), describe(run.fields), rule.name(),
                     wanted_fields.empty() ? "none" : describe(wanted_fields));
  }
  if (run.states > rule.states() || run.dimensions != rule.dimensions()) {
    throw InputError("{} has {} states in {} dimensions, and {} has {} in {}", file_.path().string(), run.states,
                     run.dimensions, rule.name(), rule.states(), rule.dimensions());
  }
  // Bit planes mean nothing under other ranges.
  const bool as_words = is_ranged(run.fields) && run.fields != wanted_fields;
  for_each_band(wanted.shifted(offset * -1).intersection(header_.frame),
                as_words ? CellFormat::of_words(words_before(run.fields)) : run.format(), [&](const Box& band) {
                  const Tile tile = file_.read(band);
                  sink((run.fields.empty() ? planes_from(tile, 0, rule.planes())
                        : as_words         ? in_other_format(tile, run.fields)
                                           : tile)
                           .shifted(offset));
                });
}

}  // namespace halocell::io
