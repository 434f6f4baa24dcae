#include "jobs/campaign/likeness.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "simulation/options/run_options.hpp"

namespace halocell::jobs {
namespace {

constexpr const char* kOutputs = "outputs";

Flags read_flags(const std::filesystem::path& path) {
  Flags flags;
  for (const std::string& word : split(read_file(path), "\n")) {
    if (!word.starts_with("--")) continue;
    const std::size_t equals = word.find('=');
    flags.push_back({word.substr(2, equals - 2)});
    if (equals != std::string::npos) flags.back().value = word.substr(equals + 1);
  }
  return flags;
}

/// The copy of a file is named after its contents. The job folder itself may have moved.
std::string copy_named_by(const Flags& flags, const std::string& name) {
  const auto flag = std::ranges::find(flags, name, &Flag::name);
  const std::string value = flag != flags.end() ? flag->value.value_or("") : "";
  const std::size_t within = value.rfind("/inputs/");
  return within != std::string::npos ? value.substr(within + 1) : "";
}

}  // namespace

Likeness::Likeness(const JobFolder& folder, std::vector<std::string> axes)
    : folder_(folder.path()), axes_(std::move(axes)) {
  if (!folder.earlier() || folder.earlier()->axes != axes_) return;
  for (const Case& each : folder.earlier()->cases) {
    if (each.checkpoint.empty() || (!folder.has(each.result) && !folder.has(each.checkpoint))) continue;
    const Flags flags = read_flags(folder_ / each.result.parent_path() / kFlagsName);
    if (!flags.empty()) earlier_.merge(traits_of(flags, each.values));
  }
}

Likeness::Traits Likeness::traits_of(const Flags& flags, const std::vector<std::string>& values) const {
  api::RunSpec defaults;
  const api::Options measured{options_of(defaults)[api::kOutputGroup]};
  const auto is_varied = [&](const std::string& name) { return std::ranges::count(axes_, name) > 0; };
  Flags outputs;
  std::ranges::copy_if(flags, std::back_inserter(outputs), [&](const Flag& flag) {
    return find_option(measured, flag.name) != nullptr && !is_varied(flag.name);
  });
  std::ranges::sort(outputs, {}, [](const Flag& flag) { return std::tie(flag.name, flag.value); });
  Traits traits{{kOutputs, describe(outputs)}};
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const std::string label = axes_[i] + "=" + values[i];
    if (axes_[i] == "rule" || axes_[i] == "input") traits["the file of " + label] = copy_named_by(flags, axes_[i]);
    if (axes_[i] == "input" && !is_varied("rule")) traits["the rule's file of " + label] = copy_named_by(flags, "rule");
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
