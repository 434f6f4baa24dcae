#include "cli/flags.hpp"

#include <boost/program_options.hpp>

#include <sstream>

namespace halocell::cli {
namespace {

namespace po = boost::program_options;

po::options_description describe(const api::Options& options) {
  constexpr unsigned kHelpColumns = 100;
  po::options_description all(kHelpColumns);
  for (const api::OptionGroup& group : options) {
    po::options_description described(group.title, kHelpColumns);
    for (const api::Option& option : group.options) {
      if (option.value.empty()) {
        described.add_options()(option.name == "help" ? "help,h" : option.name.c_str(), option.help.c_str());
      } else {
        described.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
      }
    }
    all.add(described);
  }
  return all;
}

}  // namespace

api::Flags parse_flags(const api::Options& options, const Arguments& arguments, std::string_view advice) {
  // An abbreviation that works today would break when an option is added.
  constexpr int kStyle = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description described = describe(options);
  po::command_line_parser parser(arguments);
  po::positional_options_description positional;
  for (const api::OptionGroup& group : options) {
    for (const api::Option& option : group.options) {
      if (option.is(api::Option::kPositional)) parser.positional(positional.add(option.name.c_str(), -1));
    }
  }

  api::Flags flags;
  try {
    for (const po::option& option : parser.options(described).style(kStyle).run().options) {
      if (option.string_key.empty()) throw bad_input("unexpected argument " + api::describe_text(option.value.front()));
      flags.push_back({option.string_key, option.value.empty() ? "on" : option.value.front()});
    }
  } catch (const po::error& error) {
    throw bad_input(error.what() + (" (" + std::string(advice) + "--help lists the options)"));
  }
  return flags;
}

std::string format_help(const api::Options& options) {
  std::ostringstream text;
  text << describe(options);
  return text.str();
}

}  // namespace halocell::cli
