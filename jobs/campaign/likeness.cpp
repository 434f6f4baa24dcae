#include "jobs/campaign/likeness.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "jobs/campaign/sweep.hpp"
#include "simulation/options/run_options.hpp"

namespace halocell::jobs {
namespace {

constexpr const char* kOutputs = "outputs";

/// Copies of files are named after their contents. The job folder itself may have moved.
std::string copies_in(const std::string& value) {
  static const std::regex copy("/inputs/([0-9a-f]{12})/");
  std::vector<std::string> copies;
  for (std::sregex_iterator found(value.begin(), value.end(), copy); found != std::sregex_iterator(); ++found)
    copies.push_back("inputs/" + found->str(1));
  return fmt::to_string(fmt::join(copies, " "));
}

std::string copies_named_by(const Flags& flags, const Axis& axis) {
  std::string values;
  for (const Flag& flag : flags) values += axis.covers(flag) ? flag.value.value_or("") : "";
  return copies_in(values);
}

/// Those of outputs, pictures and measurements, which come between the problem's and the checkpoints'.
api::Options output_options_of(api::RunSpec& spec) {
  const api::Options all = options_of(spec);
  const auto end = std::ranges::find_if(
      all, [](const api::OptionGroup& group) { return group.options.front().name == "checkpoint"; });
  return {all.begin() + api::kOutputGroup, end};
}

}  // namespace

Likeness::Likeness(const JobFolder& folder, std::vector<std::string> axes)
    : folder_(folder.path()), axes_(std::move(axes)) {
  if (!folder.earlier() || folder.earlier()->axes != axes_) return;
  for (const Case& each : folder.earlier()->cases) {
    if (each.checkpoint.empty() || (!folder.has(each.result) && !folder.has(each.checkpoint))) continue;
    const Flags flags = flags_in(read_file(folder_ / each.result.parent_path() / kFlagsName));
    if (!flags.empty()) earlier_.merge(traits_of(flags, each.values));
  }
}

Likeness::Traits Likeness::traits_of(const Flags& flags, const std::vector<std::string>& values) const {
  api::RunSpec defaults;
  const api::Options measured = output_options_of(defaults);
  const auto is_varied = [&](const Flag& flag) {
    return std::ranges::any_of(axes_, [&](const std::string& name) { return Axis{name}.covers(flag); });
  };
  Flags outputs;
  std::ranges::copy_if(flags, std::back_inserter(outputs), [&](const Flag& flag) {
    return find_option(measured, flag.name) != nullptr && !is_varied(flag);
  });
  std::ranges::sort(outputs, {}, [](const Flag& flag) { return std::tie(flag.name, flag.value); });
  Traits traits{{kOutputs, describe(outputs)}};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const std::string label = axes_[i] + "=" + values[i];
    if (std::string copies = copies_named_by(flags, {axes_[i]}); !copies.empty() || axes_[i] == "rule")
      traits["the file of " + label] = std::move(copies);
    if (axes_[i] == "input" && !is_varied({"rule"}))
      traits["the rule's file of " + label] = copies_named_by(flags, {"rule"});
  }
  return traits;
}

void Likeness::check(const Flags& flags, const std::vector<std::string>& values) const {
  for (const auto& [what, trait] : traits_of(flags, values)) {
    const auto earlier = earlier_.find(what);
    if (earlier == earlier_.end() || earlier->second == trait) continue;
    const auto shown = [](const std::string& text) { return text.empty() ? "none" : text; };
    throw InputError(
        "{} has runs {}, and one table must not mix them: give another --job-dir\n  there: {}\n  here:  {}",
        folder_.string(), what == kOutputs ? "with other measurements or outputs" : "from before " + what + " changed",
        shown(earlier->second), shown(trait));
  }
}

}  // namespace halocell::jobs
