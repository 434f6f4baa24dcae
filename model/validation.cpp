#include "model/validation.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/error.hpp"
#include "base/sourced.hpp"
#include "model/fit.hpp"

namespace halocell::model {
namespace {

/// No clock tells less, and errors divide by these times.
constexpr double kShortestSeconds = 1e-9;

Errors errors_of(const std::vector<Case>& cases, const std::function<std::optional<double>(const Case&)>& error) {
  std::vector<double> sizes;
  for (const Case& each : cases) {
    if (const std::optional<double> value = error(each)) sizes.push_back(std::abs(*value));
  }
  return {sizes.size(), quantile(sizes, 0.5), quantile(sizes, 0.9), quantile(sizes, 1)};
}

std::optional<std::string> departure_of(const Record& record) {
  if (record.following) return "its grid followed an unbounded pattern";
  if (!record.is_dense())
    return fmt::format("it computed {:.3g}% of its cells, where --skip off computes all",
                       100 * record.computed_share());
  if (!record.balance) return std::nullopt;
  std::string moved = "its cuts moved, which --balance off prevents";
  const std::optional<SlowDevice> slow = record.balance->slow_device();
  if (!slow) return moved;
  return fmt::format("device {} took {:.0f}% longer over the same work than the others, so {}", slow->first,
                     100 * slow->second, moved);
}

std::vector<Case> cases_that(bool depart, std::vector<Case> cases) {
  std::erase_if(cases, [&](const Case& each) { return each.departure.has_value() != depart; });
  return cases;
}

}  // namespace

std::optional<double> Case::communication_error() const {
  if (forecast.job.placement.devices() == 1 || communication_seconds < kShortestSeconds) return std::nullopt;
  return forecast.parts.communication_seconds() / communication_seconds - 1;
}

std::optional<double> Case::ideal_error() const {
  if (forecast.job.placement.devices() == 1) return std::nullopt;
  return forecast.ideal_seconds / step_seconds - 1;
}

bool Case::bound_by_communication() const { return forecast.parts.communication_seconds() > forecast.step_seconds / 2; }

std::optional<std::string> why_unfit_to_validate(const Machine& machine, const Record& record) {
  if (auto mismatch = hardware_mismatch(machine, record.device)) return mismatch;
  if (record.problem.steps == 0) return "it ran no generations";
  if (record.step_seconds < kShortestSeconds) return "its stepping took no time";
  if (record.shares_gpus) return "its ranks took turns on one GPU, which the model does not price";
  const std::string job = describe(job_of(record));
  if (std::ranges::count(machine.calibration_runs, job, &CalibrationRun::job) > 0) {
    return fmt::format("the profile was fitted to this very calibration run ({})", job);
  }
  return std::nullopt;
}

Case compare(const Machine& machine, const Record& record, const std::string& source) {
  return with_origin(source, [&] {
    if (const auto reason = why_unfit_to_validate(machine, record))
      throw InputError("this record cannot test the model: {}", *reason);
    Case result{source, forecast(machine, job_of(record)), record.step_seconds, record.total_seconds};
    const auto slowest = std::ranges::max_element(record.device_times, {}, [](const PhaseTimes& times) {
      return times.interior_seconds + times.boundary_seconds;
    });
    if (slowest != record.device_times.end())
      result.communication_seconds = slowest->packing_seconds + slowest->waiting_seconds;
    result.departure = departure_of(record);
    return result;
  });
}

Validation::Validation(std::vector<Case> all)
    : set_aside(cases_that(true, all)),
      cases(cases_that(false, std::move(all))),
      step(errors_of(cases, &Case::step_error)),
      total(errors_of(cases, &Case::total_error)),
      communication(errors_of(cases, &Case::communication_error)),
      ideal(errors_of(cases, &Case::ideal_error)),
      share_in_range(static_cast<double>(std::ranges::count_if(cases, &Case::in_range)) /
                     std::max(static_cast<double>(cases.size()), 1.0)) {
  for (const Case& one : cases) {
    if (by_kind.contains(one.forecast.kind)) continue;
    by_kind[one.forecast.kind] = errors_of(cases, [&](const Case& each) {
      return each.forecast.kind == one.forecast.kind ? std::optional(each.step_error()) : std::nullopt;
    });
  }
}

}  // namespace halocell::model
