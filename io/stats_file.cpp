#include "io/stats_file.hpp"

#include <fcntl.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

constexpr std::string_view kColumns = "generation,population,density\n";

}  // namespace

StatsFile::StatsFile(std::filesystem::path path, Index cells) : path_(std::move(path)), cells_(cells) {
  whole_.emplace(path_).write(kColumns);
}

StatsFile::StatsFile(std::filesystem::path path, Index cells, const FileMark& kept)
    : path_(std::move(path)),
      cells_(cells),
      growing_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666)),
      written_(kept),
      waiting_(kept.bytes == 0 ? kColumns : "") {
  if (!growing_ || ::ftruncate(growing_.get(), kept.bytes) != 0) fail();
}

void StatsFile::add(Index generation, Index population) {
  constexpr double kFlushEverySeconds = 1;
  const double density = static_cast<double>(population) / static_cast<double>(cells_);
  const std::string row = fmt::format("{},{},{:.9g}\n", generation, population, density);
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

}  // namespace halocell
