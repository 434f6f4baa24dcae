#include "io/patterns/own_comments.hpp"

#include "base/text.hpp"

namespace halocell::io {
namespace {

constexpr std::string_view kCommentMark = "#C ";
constexpr std::string_view kGridComment = "#C halocell-grid ";

}  // namespace

std::string grid_comment(const Problem& problem, int axes) {
  return fmt::format("{}{} {}\n", kGridComment, format_extents(problem.size, axes),
                     format_boundaries(problem.boundaries, axes));
}

bool needs_provenance(const Rule& rule) {
  return rule.is_random() || !rule.parameters().empty() || !rule.source().empty();
}

std::string provenance_line(const Provenance& provenance) {
  return fmt::format("{}{}\n", kCommentMark, to_comment(provenance));
}

void read_own_comment(const std::string& line, PatternHeader& header) {
  if (line.starts_with(fmt::format("{}{}", kCommentMark, kProvenanceMark))) {
    header.provenance = parse_provenance(line.substr(kCommentMark.size()));
  } else if (line.starts_with(kGridComment)) {
    const std::vector<std::string> words = split(line.substr(kGridComment.size()), " ");
    header.grid = {parse_extents(words.front(), header.dimensions, "size"),
                   parse_boundaries(words.back(), header.dimensions)};
  }
}

}  // namespace halocell::io
