#include "jobs/slurm/site.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "jobs/slurm/quoting.hpp"

namespace halocell::jobs {
namespace {

/// The forecast, or the finding and resuming of a folder's jobs, would not hold if these were changed.
void check_not_ours(const std::string& flag) {
  struct Own {
    std::string_view long_flag;
    std::string_view short_flag;
    std::string_view instead;
  };
  constexpr std::array<Own, 9> kOwn{{{"--time", "-t", "--time or --max-time"},
                                     {"--nodes", "-N", "--nodes"},
                                     {"--ntasks", "-n", "--ranks-per-node"},
                                     {"--ntasks-per-node", "", "--ranks-per-node"},
                                     {"--cpus-per-task", "-c", "--threads or --cpus-per-gpu"},
                                     {"--job-name", "-J", "--job-dir"},
                                     {"--chdir", "-D", "--job-dir"},
                                     {"--array", "-a", "a sweep"},
                                     {"--dependency", "-d", "--resume-by"}}};
  if (flag == "--clusters" || flag == "--cluster" || flag == "-M") {
    throw InputError("name the cluster in SLURM_CLUSTERS, which squeue and scancel read too, and not in a directive");
  }
  for (const Own& own : kOwn) {
    if (flag == own.long_flag || flag == own.short_flag)
      throw InputError("halocell writes the directive {} itself, from {}", own.long_flag, own.instead);
  }
}

}  // namespace

std::string parse_directive(const std::string& text) {
  static const std::regex long_form(R"((?:--)?([a-z][a-z-]+)(?:\s*=\s*|\s+(?!-)|$))");
  static const std::regex short_form(R"((-[A-Za-z])\s*)");
  check_one_line(text);
  const std::string line = trimmed(text);
  std::smatch match;
  const bool is_short = std::regex_search(line, match, short_form, std::regex_constants::match_continuous);
  if (!is_short && !std::regex_search(line, match, long_form, std::regex_constants::match_continuous)) {
    throw InputError("a directive is one option of sbatch, like --constraint=h100, not {}", in_quotes(text));
  }
  std::string flag = (is_short ? "" : "--") + match[1].str();
  check_not_ours(flag);
  std::string value = match.suffix();
  if (value.empty()) return flag;
  if (value.size() > 1 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front()) {
    value = value.substr(1, value.size() - 2);
  } else if (value.find(" --") != std::string::npos) {
    throw InputError("{} holds several options of sbatch: give a directive for each", in_quotes(text));
  }
  return flag + (is_short ? " " : "=") + directive_word(value);
}

Index parse_mebibytes(const std::string& text) {
  static const std::regex amount(R"((\d{1,8}(?:\.\d{1,8})?) ?([mgt])(?:i?b)?)");
  const std::string spelling = lower_case(text);
  if (spelling == "none") return 0;
  std::smatch match;
  const double number = std::regex_match(spelling, match, amount) ? *parse_number<double>(match[1].str()) : 0;
  if (number == 0) throw InputError("memory must be like 500M or 64G, or none, not {}", in_quotes(text));
  return static_cast<Index>(std::ceil(number * (match[2] == "m" ? 1 : match[2] == "g" ? 1024 : 1024 * 1024)));
}

}  // namespace halocell::jobs
