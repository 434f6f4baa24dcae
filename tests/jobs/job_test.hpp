// What the tests of submitted jobs share, whether Slurm is real or not.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/system/program.hpp"

namespace halocell::test {

/// A folder's name with all that a shell, an #SBATCH line or Slurm's name patterns could take for something else.
inline const std::string kAwkwardName = R"(my "job's" $HOME `x` 100%j #1 \ *)";

/// Its folder has cpu.json, a profile of this machine with nominal constants.
class JobTest : public ProgramTest {
 protected:
  JobTest();

  /// These two find Slurm's programs as `prelude` arranges.
  Outcome run(const std::string& arguments) const { return halocell(arguments, {.prelude = prelude}); }
  Outcome slurm(const std::string& command) const { return shell(prelude + "\n" + command); }

  bool has(const std::string& name) const { return std::filesystem::exists(path(name)); }
  nlohmann::json read_json(const std::string& name) const { return nlohmann::json::parse(read(name)); }
  /// Of a plain run in one process.
  nlohmann::json local_checksum(const std::string& flags) const;

  std::string prelude;
};

}  // namespace halocell::test
