#include "rules/python/translator.hpp"

#include <nlohmann/json.hpp>

#include <map>

#include "base/error.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace halocell::python {
/// The files of python/halocell/rules by path, and what they import, as embedded when halocell was built.
std::map<std::string, std::string> translator_files();
}  // namespace halocell::python

namespace halocell::rules {
namespace {

/// A program that pip has put into a virtual environment takes that one's, whether or not it is active.
std::filesystem::path python_for(const std::filesystem::path& file) {
  std::error_code ignored;
  const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  const bool is_in_environment = std::filesystem::exists(beside / "../pyvenv.cfg", ignored);
  const std::string name =
      environment("HALOCELL_PYTHON").value_or(is_in_environment ? (beside / "python3").string() : "python3");
  if (const std::optional<std::filesystem::path> found = find_program(name)) return *found;
  throw InputError(
      "{} needs Python 3.11 or later, and there is no {} here. Name one in HALOCELL_PYTHON, or use 'halocell submit', "
      "whose jobs need none",
      file.string(), name);
}

}  // namespace

std::string translate_python_rule(const std::filesystem::path& file) {
  const std::map<std::string, std::string> files = python::translator_files();
  const std::filesystem::path program = python_for(file);
  const ProgramResult result =
      run_program(program, {"-B", "-c", files.at("python/halocell/rules/bootstrap.py"), file.string()}, {},
                  [&](const InputSink& send) { send(nlohmann::json(files).dump()); });
  if (result.succeeded && !result.out.empty()) return result.out;
  if (!result.out.empty()) throw InputError("{}", result.out);
  throw InputError("{} ended before it had translated {}. {:.2000}", program.string(), file.string(),
                   trimmed(result.err));
}

}  // namespace halocell::rules
