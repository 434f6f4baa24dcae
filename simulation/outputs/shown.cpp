#include "simulation/outputs/shown.hpp"

#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "compiler/ir/field_rule.hpp"
#include "rules/golly/colours.hpp"

namespace halocell::simulation {
namespace {

int quantity_called(const std::string& name, const FieldRule& rule) {
  const std::vector<std::string> names = rule.program().quantities();
  const auto found = std::ranges::find(names, lower_case(name), lower_case);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  throw InputError("{} has nothing called {} to show, only: {}", rule.name(), in_quotes(name),
                   fmt::join(std::set(names.begin(), names.end()), ", "));
}

/// A few states get a legend, and many a bar.
void number_states(Index count, io::Look& look) {
  constexpr Index kFewStates = 16;
  for (Index state = 0; count <= kFewStates && state < count; ++state) look.names.emplace(state, std::to_string(state));
}

void colour_states(std::vector<Colour> colours, Shown& shown) {
  shown.kind = Shown::kStates;
  shown.colours = colours;
  if (colours.empty()) colours = {{0, 0, 0}, {255, 255, 255}};
  shown.look.range = {0, real(std::ssize(colours) - 1)};
  shown.look.palette = {.stops = std::move(colours)};
}

Shown shown_of_states(const Outputs& request, const Rule& rule) {
  Shown shown{.look = look_of(request)};
  io::Look& look = shown.look;
  if (!request.show.empty() || !request.style.background.empty())
    throw InputError("--show and --background are for a rule of fields, and {} has states", rule.name());
  if (look.range && !look.palette && request.analyses.mean_maps.empty())
    throw InputError("--colour-range is for a rule of fields or a --palette, and {} has states", rule.name());
  look.title = "state";
  number_states(rule.states(), look);
  if (shown.is_sampled()) return shown;
  std::vector<Colour> colours = rule.colours();
  if (colours.empty() && (rule.states() > 2 || look.palette)) colours = rules::default_colours(rule.states());
  for (int state = 0; look.palette && state < rule.states(); ++state)
    colours[state] = look.palette->colour_of(state, look.range.value_or(ValueRange{0, rule.states() - 1.0}));
  colour_states(colours, shown);
  return shown;
}

/// Where the quantity is a field, its declaration says what its values are.
void describe_field(const FieldRule& rule, Shown& shown) {
  const FieldProgram& program = rule.program();
  const Index number = shown.quantity - std::ssize(program.observables);
  if (number < 0 || number >= std::ssize(program.fields)) return;
  const Field& field = program.fields[number];
  if (!field.range || field.length > 0) return;
  io::Look& look = shown.look;
  if (look.palette && !look.range)
    look.range = {static_cast<double>(field.range->low), static_cast<double>(field.range->high)};
  if (number > 0 || program.named_states.empty()) return;
  for (const FieldProgram::NamedState& state : program.named_states) look.names.emplace(state.value, state.name);
  number_states(static_cast<Index>(field.range->high) + 1, look);
}

Shown shown_of_fields(const Outputs& request, const FieldRule& rule) {
  const FieldProgram& program = rule.program();
  const std::vector<std::string> names = program.quantities();
  Shown shown{.quantity = static_cast<int>(program.has_picture ? names.size() : program.observables.size()),
              .look = look_of(request)};
  io::Look& look = shown.look;
  const bool is_left_to_rule = request.show.empty() && !look.range && !look.palette;
  if (!request.show.empty()) shown.quantity = quantity_called(request.show, rule);
  if (request.show.empty() && !look.range) look.range = program.picture_range;
  if (!request.style.background.empty()) shown.background = quantity_called(request.style.background, rule);
  if (shown.quantity < std::ssize(names)) look.title = names[shown.quantity];
  describe_field(rule, shown);
  if (is_left_to_rule && program.has_colour) {
    shown.kind = Shown::kOwnColours;
  } else if (is_left_to_rule && !program.has_picture && !rule.colours().empty()) {
    colour_states(rule.colours(), shown);
  }
  return shown;
}

}  // namespace

io::Look look_of(const Outputs& request) {
  io::Look look{.has_colour_bar = request.style.colour_bar};
  if (!request.style.palette.empty()) look.palette = io::parse_palette(request.style.palette);
  if (const auto& ends = request.colour_range) look.range = {ends->front(), ends->back()};
  if (look.range && look.palette && look.palette->kind != io::Palette::kScale)
    throw InputError("this palette gives each whole number its own colour, so --colour-range does not go with it");
  if (look.has_colour_bar && look.palette && look.palette->kind == io::Palette::kGrains)
    throw InputError("grains are too many for a --colour-bar: leave it out, or take --palette classes");
  return look;
}

Shown shown_by(const Outputs& request, const Rule& rule) {
  const FieldRule* fields = as_field_rule(rule);
  return fields != nullptr ? shown_of_fields(request, *fields) : shown_of_states(request, rule);
}

std::string describe_sketches(const Outputs& request, const Rule& rule) {
  const Shown shown = shown_by(request, rule);
  std::string words = fmt::format("quantity {}", shown.kind == Shown::kStates ? 0 : shown.quantity);
  if (shown.kind == Shown::kOwnColours) words += ", in the rule's colours";
  if (shown.kind == Shown::kStates && !request.style.palette.empty()) words += fmt::format(", in {}", shown.colours);
  if (shown.is_sampled()) words += ", sampled";
  if (shown.background) words += fmt::format(", over quantity {}", *shown.background);
  if (request.style.replica) words += fmt::format(", of replica {}", *request.style.replica);
  return words;
}

}  // namespace halocell::simulation
