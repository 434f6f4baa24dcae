#include "io/record/stats_file.hpp"

#include <fcntl.h>
#include <fmt/ranges.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell::io {

StatsColumns::StatsColumns(const Problem& problem)
    : observables_(problem.rule->observables()),
      has_states_(!problem.has_fields()),
      heading_("generation,population"),
      labels_(problem.replica_count()) {
  if (has_states_) {
    heading_ += ",density";
    std::erase_if(observables_, [](const Observable& observable) { return observable.name == "density"; });
    for (int state = 0; state < problem.rule->states(); ++state) heading_ += fmt::format(",state_{}", state);
  }
  for (const Observable& observable : observables_) heading_ += "," + observable.name;
  if (problem.replicas) {
    heading_ += ",replica,seed";
    for (const Parameter& parameter : problem.rule->parameters()) heading_ += "," + parameter.name;
    for (Index z = 0; z < problem.replica_count(); ++z) {
      const Replica replica = problem.replica(z);
      labels_[z] = fmt::format(",{},{}", z, replica.seed);
      for (const Parameter& parameter : replica.rule->parameters()) labels_[z] += fmt::format(",{}", parameter.value);
    }
  }
  heading_ += '\n';
}

std::string StatsColumns::row(Index generation, Index replica, const Histogram& histogram) const {
  std::string text = fmt::format("{},{}", generation, histogram.population());
  if (has_states_) text += fmt::format(",{:.9g},{}", histogram.density(), fmt::join(histogram.states, ","));
  for (const Observable& observable : observables_) text += fmt::format(",{}", observable.value(histogram));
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
