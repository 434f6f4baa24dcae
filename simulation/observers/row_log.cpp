#include "simulation/observers/row_log.hpp"

#include <fstream>

#include "base/atomic_file.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {
namespace {

namespace fs = std::filesystem;

/// Whether the file starts with the rows that a checkpoint has the mark of. Parameters' names may differ in case.
bool starts_with_rows(const fs::path& path, const std::string& heading, const io::FileMark& mark) {
  std::string start(heading.size(), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return mark.bytes > 0 && lower_case(start) == lower_case(heading) && io::mark_of(path, mark.bytes) == mark;
}

}  // namespace

bool RowLog::open(const std::filesystem::path& path, const std::string& heading, const io::FileMark* kept) {
  const comm::World& world = run_.world();
  bool has_rows = false;
  // There may be earlier rows to read through.
  world.without_deadline([&] { world.on_root([&] { has_rows = open_on_root(path, heading, kept); }); });
  return world.broadcast_value(has_rows);
}

bool RowLog::open_on_root(const fs::path& path, const std::string& heading, const io::FileMark* kept) {
  if (!run_.outputs().checkpoint || fs::is_other(path)) {
    file_.emplace(path, heading);
    return false;
  }
  const auto has_rows = [&](const fs::path& file) { return kept != nullptr && starts_with_rows(file, heading, *kept); };
  bool goes_on = has_rows(path);
  const bool in_the_way = !goes_on && fs::exists(path) && fs::file_size(path) > 0 &&
                          (fs::file_size(path) != heading.size() || read_file(path) != heading);
  const std::string aside = in_the_way ? "; what it held is now " + set_aside(path).string() : "";
  // A run with a mistyped checkpoint may have set them aside.
  for (int number = 1; !goes_on && fs::exists(old_name(path, number)); ++number) {
    const fs::path old = old_name(path, number);
    goes_on = has_rows(old);
    if (goes_on) fs::copy_file(old, path, fs::copy_options::overwrite_existing);
  }
  if (kept != nullptr && !goes_on) {
    run_.reporter().warning(fmt::format("{} does not hold this run's rows up to generation {}, so it starts there{}",
                                        path.string(), run_.record().generation, aside));
  } else if (in_the_way) {
    run_.reporter().warning(fmt::format("{} has rows that {} does not account for{}", path.string(),
                                        run_.outputs().checkpoint.path.string(), aside));
  }
  file_.emplace(path, heading, goes_on && kept != nullptr ? *kept : io::FileMark{});
  return goes_on;
}

void RowLog::add(std::string_view rows) {
  if (file_ && !run_.attempt([&] { file_->add(rows); })) file_.reset();
}

io::FileMark RowLog::sync() {
  const comm::World& world = run_.world();
  io::FileMark mark;
  world.without_deadline([&] { world.agree([&] { mark = file_ ? file_->sync() : io::FileMark{}; }); });
  return world.broadcast_value(mark);
}

void RowLog::finish(const std::function<void()>& then) {
  run_.write_on_root([&] {
    if (!file_) return;
    file_->commit();
    if (then) then();
  });
}

}  // namespace halocell::simulation
