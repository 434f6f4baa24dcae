// Saves records, and reads them as cases to hold the model against.
#include <map>
#include <set>

#include "base/atomic_file.hpp"
#include "base/error.hpp"
#include "io/record/record_json.hpp"
#include "measure/validation.hpp"

namespace halocell::measure {

namespace {

namespace fs = std::filesystem;

fs::path saved_path(const fs::path& folder, std::size_t index) {
  return folder / fmt::format("run-{:05}.json", index + 1);
}

}  // namespace

void prepare_record_folder(const fs::path& folder) {
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  if (fs::exists(saved_path(folder, 0), ignored)) throw InputError("{} already holds saved records", folder.string());
  check_writable(saved_path(folder, 0));
}

std::vector<fs::path> save_records(const fs::path& folder, const std::vector<Record>& records) {
  std::vector<fs::path> files(records.size());
  for (std::size_t i = 0; i < records.size(); ++i)
    write_file(files[i] = saved_path(folder, i), io::to_json(records[i]));
  return files;
}

std::vector<fs::path> record_files(const std::vector<fs::path>& paths) {
  std::vector<fs::path> files;
  for (const fs::path& path : paths) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    std::set<fs::path> within;
    for (const fs::path& entry : fs::directory_iterator(path, error)) {
      if (entry.extension() == ".json") within.insert(entry);
    }
    if (within.empty())
      throw InputError("the folder {} holds no records: {}", path.string(),
                       error ? error.message() : "no name ends in .json");
    files.insert(files.end(), within.begin(), within.end());
  }
  std::set<fs::path> seen;
  std::erase_if(files, [&](const fs::path& file) {
    std::error_code error;
    const fs::path real = fs::canonical(file, error);
    return !seen.insert(error ? file : real).second;
  });
  return files;
}

std::vector<model::Case> read_cases(const model::Machine& machine, const std::vector<fs::path>& files) {
  std::map<std::string, RulePointer> rules;  // So that each rule's circuit is searched for once.
  std::vector<model::Case> cases;
  for (const fs::path& file : files) {
    Record record = io::read_record(file);
    record.problem.rule = rules.emplace(record.problem.rule->identity(), record.problem.rule).first->second;
    cases.push_back(model::compare(machine, record, file.string()));
  }
  return cases;
}

}  // namespace halocell::measure
