#include "rules/cpp/call_edits.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "compiler/ir/formulas.hpp"

namespace halocell::rules {
namespace {

void edit_calls_from(int& sites, std::span<const CppToken> tokens, OwnNames& own_names, bool numbers_sites,
                     CppEdits& edits) {
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view word = tokens[at].text;
    if (tokens[at].kind == CppToken::kDirective && word.find("include") == std::string_view::npos) {
      edit_calls_from(sites, cpp_tokens(word.substr(1)), own_names, numbers_sites, edits);
    } else if (!is_among(word, " chance random random_below sum_over ") || at + 1 == tokens.size() ||
               (at > 0 && tokens[at - 1].text == ".")) {
      continue;
    } else if (is_among(word, " random_below sum_over ") && own_names.has(word)) {
      edits.insert_before(word, "own_");
    } else if (word != "sum_over" && tokens[at + 1].text == "(" && numbers_sites) {
      edits.insert_after(word, fmt::format("<{}>", std::min(sites++, ir::kSites - 1)));
    }
  }
}

}  // namespace

bool OwnNames::has(std::string_view word) {
  const std::vector<CppToken>& tokens = *tokens_;
  const auto [known, is_new] = known_.try_emplace(word);
  const std::set<std::string_view> types = is_new ? type_names(tokens) : std::set<std::string_view>{};
  for (std::size_t at = 0; is_new && at < tokens.size(); ++at) {
    const std::string_view before = at > 0 ? tokens[at - 1].text : "";
    const bool follows_type =
        types.contains(before) || is_among(before, " auto int unsigned long bool float double enum struct ");
    const std::vector<CppToken> words =
        tokens[at].kind == CppToken::kDirective ? cpp_tokens(tokens[at].text.substr(1)) : std::vector<CppToken>{};
    known->second |= (tokens[at].text == word && follows_type) || (words.size() > 1 && words[1].text == word);
  }
  return known->second;
}

bool is_global(std::span<const CppToken> tokens, std::string_view name) {
  // For each open bracket, whether the names within it are still global.
  std::vector<bool> scopes{true};
  bool lends_names = false;
  for (const CppToken& token : tokens) {
    const std::vector<CppToken> words =
        token.kind == CppToken::kDirective ? cpp_tokens(token.text.substr(1)) : std::vector<CppToken>{};
    if ((token.text == name && scopes.back()) || (words.size() > 1 && words[1].text == name)) return true;
    if (is_among(token.text, " ( { ")) scopes.push_back(scopes.back() && lends_names);
    if (is_among(token.text, " ) } ") && scopes.size() > 1) scopes.pop_back();
    lends_names = is_among(token.text, " enum namespace ") || (lends_names && !is_among(token.text, " { ; "));
  }
  return false;
}

void edit_calls(std::span<const CppToken> tokens, OwnNames& own_names, bool numbers_sites, CppEdits& edits) {
  int sites = 0;
  edit_calls_from(sites, tokens, own_names, numbers_sites, edits);
}

}  // namespace halocell::rules
