// Keeps a user's text as text in a batch script. No line of one can hold a newline, so each of these refuses it.
#pragma once

#include <string>
#include <string_view>

namespace halocell::jobs {

/// Throws InputError.
void check_one_line(std::string_view text);

/// One word to bash. Quoted only if it must be.
std::string shell_word(std::string_view text);
/// One word of an #SBATCH line, where quotes and backslashes follow other rules than a shell's.
std::string directive_word(std::string_view text);

/// The letters, digits, dots and dashes of `text`, with _ for all else: for the name of a job or a folder.
std::string plain_name(std::string_view text, std::size_t longest);

}  // namespace halocell::jobs
