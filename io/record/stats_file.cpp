#include "io/record/stats_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {

StatsColumns::StatsColumns(const Problem& problem, const std::vector<std::string>& added)
    : observables_(problem.rule->observables()), has_states_(!problem.has_fields()), labels_(problem.replica_count()) {
  if (has_states_) {
    measured_.push_back({"density"});
    std::erase_if(observables_, [](const Observable& observable) { return observable.name == "density"; });
    for (int state = 0; state < problem.rule->states(); ++state)
      measured_.push_back({fmt::format("state_{}", state), true});
  }
  for (const Observable& observable : observables_) measured_.push_back({observable.name});
  for (const std::string& name : added) measured_.push_back({name});
  for (const Measured& column : measured_) heading_ += (heading_.empty() ? "" : ",") + column.name;
  if (problem.replicas) heading_ += ",replica,seed";
  for (Index z = 0; problem.replicas && z < problem.replica_count(); ++z) {
    const Replica replica = problem.replica(z);
    const auto label = [&](const std::string& name, const std::string& cell) {
      if (z == 0) heading_ += "," + name;
      labels_[z] += "," + cell;
    };
    labels_[z] = fmt::format(",{},{}", z, replica.seed);
    for (const auto& [name, value] : replica.settings()) {
      if (std::ranges::count(problem.schedules, name, &Schedule::parameter) == 0) label(name, fmt::to_string(value));
    }
    if (!replica.input.empty()) label("input", csv_text(replica.input));
  }
  heading_ += '\n';
}

std::vector<StatsColumns::Number> StatsColumns::numbers(Index generation, const Histogram& histogram,
                                                        std::span<const double> added) const {
  std::vector<Number> all;
  all.reserve(measured_.size());
  all.emplace_back(generation);
  all.emplace_back(histogram.population());
  if (has_states_) {
    all.emplace_back(histogram.density());
    all.insert(all.end(), histogram.states.begin(), histogram.states.end());
  }
  for (const Observable& observable : observables_) all.emplace_back(observable.value(histogram));
  all.insert(all.end(), added.begin(), added.end());
  return all;
}

std::string StatsColumns::row(Index generation, Index replica, const Histogram& histogram,
                              std::span<const double> added) const {
  constexpr std::size_t kDensityColumn = 2;
  const std::vector<Number> all = numbers(generation, histogram, added);
  std::string text = fmt::to_string(generation);
  for (std::size_t i = 1; i < all.size(); ++i) {
    text += has_states_ && i == kDensityColumn
                ? fmt::format(",{:.9g}", histogram.density())
                : std::visit([](auto value) { return fmt::format(",{}", value); }, all[i]);
  }
  return text.append(labels_[replica]).append("\n");
}

StatsFile::StatsFile(std::filesystem::path path, std::string_view heading) : path_(std::move(path)) {
  whole_.emplace(path_).write(heading);
}

StatsFile::StatsFile(std::filesystem::path path, std::string_view heading, const FileMark& kept)
    : path_(std::move(path)),
      growing_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)),
      written_(kept),
      waiting_(kept.bytes == 0 ? heading : "") {
  if (!growing_ || ::ftruncate(growing_.get(), kept.bytes) != 0) fail();
}

void StatsFile::add(std::string_view row) {
  constexpr double kFlushEverySeconds = 1;
  if (whole_) return whole_->write(row);
  waiting_ += row;
  if (since_flush_.seconds() > kFlushEverySeconds) flush();
}

bool StatsFile::flush() {
  since_flush_ = {};
  while (!waiting_.empty()) {
    const ssize_t taken = ::pwrite(growing_.get(), waiting_.data(), waiting_.size(), written_.bytes);
    if (taken <= 0) return false;
    written_.extend(std::string_view(waiting_).substr(0, taken));
    waiting_.erase(0, taken);
  }
  return true;
}

FileMark StatsFile::sync() {
  if (growing_ && (!flush() || ::fsync(growing_.get()) != 0)) fail();
  return written_;
}

void StatsFile::commit() {
  if (whole_) return whole_->commit();
  sync();
}

void StatsFile::fail() const {
  const int code = errno;
  throw InputError("cannot write {}: {}", path_.string(), error_text(code));
}

}  // namespace halocell::io
