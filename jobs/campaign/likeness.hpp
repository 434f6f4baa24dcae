// Keeps a campaign that is submitted again from putting unlike runs into one table.
#pragma once

#include <map>

#include "jobs/flags.hpp"
#include "jobs/folder.hpp"

namespace halocell::jobs {

/// The manifest's problem holds all runs to one problem. This holds them to the same measurements and outputs, and each
/// name of a file that is varied to the same contents.
class Likeness {
 public:
  /// Reads the flags of the folder's runs that have a result or a checkpoint. `axes` are the new submission's.
  Likeness(const JobFolder& folder, std::vector<std::string> axes);

  /// Throws InputError if a run with these flags, and these values along the axes, is unlike those.
  void check(const Flags& flags, const std::vector<std::string>& values) const;

 private:
  /// What must agree, by what it is of.
  using Traits = std::map<std::string, std::string>;

  Traits traits_of(const Flags& flags, const std::vector<std::string>& values) const;

  std::filesystem::path folder_;
  std::vector<std::string> axes_;
  Traits earlier_;
};

}  // namespace halocell::jobs
