// Writes a StepProgram as C++ for the staged template.
#include <fmt/ranges.h>

#include <set>

#include "kernels/common/templates/word_draws.hpp"
#include "kernels/staged/family.hpp"

namespace halocell::kernels {
namespace {

class StepText {
 public:
  StepText(const StagedProgram& program, const StepProgram& steps)
      : program_(program), steps_(steps), sources_(masks_by_source(program)) {}

  std::string body() {
    // Loads come first where registers allow, so that they are under way during the draws.
    constexpr int kMaxEarlyLoads = 32;
    for (const Step& step : steps_.steps) {
      if (step.kind == Step::kLoad && steps_.count(Step::kLoad) <= kMaxEarlyLoads) loaded(step);
    }
    expect_rows();
    for (std::size_t i = 0; i < steps_.steps.size(); ++i) {
      const std::string value = expression(steps_.steps[i]);
      // With const, NVRTC would follow every path through the earlier words, to see if this one is a constant.
      add("Word w{} = {};", i, value);
    }
    for (const auto& [fault, place, step] : steps_.checks)
      add("at.check({}, {}, {}, {}, w{});", fault, place.word, place.layer, place.row, step);
    for (int i = 0; i < std::ssize(steps_.outputs) / kGroupWords; ++i) {
      add("at.store({}, {}, {}, w{});", i % program_.planes, i / program_.planes % steps_.layers,
          i / program_.planes / steps_.layers,
          fmt::join(std::span(steps_.outputs).subspan(std::size_t{kGroupWords} * i, kGroupWords), ", w"));
    }
    for (std::size_t i = 0; i < steps_.memories.size(); ++i) add("memory[{}] = w{};", i, steps_.memories[i]);
    return text_;
  }

 private:
  using Step = StepProgram::Step;

  template <class... Args>
  void add(fmt::format_string<Args...> format, Args&&... args) {
    text_ += "    " + fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  /// Those that a later step is the first to read.
  void expect_rows() {
    constexpr int kRowsAhead = 4;
    int furthest = 0;
    for (const Step& step : steps_.steps) furthest = std::max(furthest, step.kind == Step::kLoad ? step.place.row : 0);
    for (int i = 0; i < program_.planes * steps_.layers * steps_.rows && program_.dimensions > 1; ++i) {
      add("at.expect({}, {}, {});", i % program_.planes, i / program_.planes % steps_.layers,
          furthest + (program_.dimensions == 3 ? steps_.rows : kRowsAhead) - i / program_.planes / steps_.layers);
    }
  }

  std::size_t loaded(const Step& step) {
    const auto [known, is_new] =
        loads_.emplace(std::tuple(step.value, step.place.layer, step.place.row), loads_.size());
    if (is_new)
      add("Word r{0}[4]; at.load({1}, {2}, {3}, r{0});", known->second, step.value, step.place.layer, step.place.row);
    return known->second;
  }

  std::string mask(const Step& step) {
    constexpr std::array kWays{"FairBits", "Chances", "Uniforms"};
    const ir::Mask::Source& source = program_.masks[step.value].source;
    const std::vector<int>& masks = sources_.at(source);
    const auto [known, is_new] =
        draws_.emplace(std::tuple(source, step.generation, step.place.layer, step.place.row), draws_.size());
    std::size_t first = 0;
    for (auto each = sources_.begin(); each->first != source; ++each) first += each->second.size();
    if (is_new) {
      add("Word d{0}[{1}][4]; at.template draw<{2}<{3}>>({4}U, {5}, {6}, {7}, {8}, d{0});", known->second, masks.size(),
          kWays[source.way], source.part, kernel::draw_tag(source.phase, source.site, source.count), first,
          step.generation, step.place.layer, step.place.row);
    }
    return fmt::format("d{}[{}][{}]", known->second, std::ranges::find(masks, step.value) - masks.begin(),
                       step.place.word);
  }

  std::string expression(const Step& step) {
    switch (step.kind) {
      case Step::kLoad:
        return fmt::format("r{}[{}]", loaded(step), step.place.word);
      case Step::kMask:
        return mask(step);
      case Step::kUniform:
        return fmt::format("at.uniform({})", step.value);
      case Step::kTimeBit:
        return fmt::format("at.time_bit({}, {}, {})", step.generation, step.place.word, step.value);
      case Step::kColumnInside:
        return fmt::format("at.column_inside({})", step.place.word);
      case Step::kRowInside:
        return fmt::format("at.row_inside({}, {})", step.place.layer, step.place.row);
      case Step::kMemory:
        return fmt::format("memory[{}]", step.value);
      case Step::kGate:
        return fmt::format("gate<{:#04x}>(w{})", step.value, fmt::join(step.operands, ", w"));
      case Step::kShift:
        return fmt::format("shifted<{}>(w{})", step.value, step.operands.front());
      default:
        return step.value != 0 ? "~Word{}" : "Word{}";
    }
  }

  const StagedProgram& program_;
  const StepProgram& steps_;
  std::map<ir::Mask::Source, std::vector<int>> sources_;
  std::map<std::tuple<int, int, int>, std::size_t> loads_;
  std::map<std::tuple<ir::Mask::Source, int, int, int>, std::size_t> draws_;
  std::string text_;
};

}  // namespace

std::string step_source(const std::string& name, const StagedProgram& program, const StagedKernel::Launch& launch,
                        bool is_odd) {
  const StepProgram& steps = *launch.steps[is_odd ? 1 : 0];
  return fmt::format(
      "struct {} {{\n"
      "  static constexpr int kRows = {}, kLayers = {}, kLead = {}, kMemories = {}, kReach = {}, kGenerations = {};\n"
      "  static constexpr bool kLeadsUndrawn = {};\n"
      "  template <class At>\n  static HALOCELL_INLINE void step(const At& at, Word* memory) {{\n{}  }}\n}};\n",
      name, steps.rows, steps.layers, steps.lead, steps.memories.size(), launch.reach, launch.generations,
      steps.leads_undrawn(), StepText(program, steps).body());
}

}  // namespace halocell::kernels
