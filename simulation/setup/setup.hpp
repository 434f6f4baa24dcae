// Settles the problem and its first generation from what the user gave and what the input file says.
#pragma once

#include "io/pattern.hpp"
#include "rules/catalogue.hpp"

namespace halocell::simulation {

/// What is given here wins over the input file.
struct ProblemRequest {
  /// May have one of Golly's suffixes.
  std::optional<Sourced> rule;
  std::optional<Sourced> size;
  std::optional<Sourced> boundary;
  Index steps = 0;

  /// One of these two, or neither for a C++ rule that has a start of its own.
  std::optional<Soup> soup;
  std::optional<std::filesystem::path> input;
  /// Where the corner of the input's live cells goes, or that of the soup's box.
  std::optional<Point> at;
  /// The axes that `at` names. Along z, a pattern is otherwise centred.
  int at_axes = kAxes;

  /// The input's own folder is searched before these.
  rules::RuleOptions rule_options;

  /// Of the soup and of a random rule. Without it, the soup's own counts, or the input's, or 0.
  std::optional<std::uint64_t> seed;
  /// Each is NAME=LIST, for the seed, a parameter, the soup or the input.
  std::vector<Sourced> replicas;

  /// As the options of these names have them.
  std::vector<Sourced> layers = {};
  std::vector<Sourced> layer_intervals = {};
  std::vector<Sourced> no_data = {};
  std::vector<Sourced> tables = {};
  std::vector<Sourced> schedules = {};
  std::optional<Sourced> soup_box = {};
  std::optional<Sourced> symmetry = {};
  /// Layers and tables that are not given may stay 0.
  bool is_only_timed = false;

  /// Whether it has a soup or an input, or its replicas have theirs.
  bool has_start() const;
  /// Of what is placed on the grid, for messages.
  std::string start_name() const { return input ? input->string() : "the soup's box"; }
};

/// The file that fills one of a C++ rule's layers.
struct LayerFile {
  /// Among the rule's.
  std::size_t layer = 0;
  /// As io::open_raster() takes it.
  std::string source;
  Index frames = 1;
  /// The generations that each frame but the last holds for.
  Index every = kMaxGenerations;
  std::optional<double> no_data = {};

  Index frame_at(Index generation) const { return std::min(generation / every, frames - 1); }
};

struct Setup {
  Problem problem;
  std::optional<Soup> soup;
  std::optional<std::filesystem::path> input;
  std::shared_ptr<const io::Pattern> pattern;
  /// From the coordinates of the pattern, or of the soup's box, to the grid's.
  Point offset{};
  /// The number that the first generation goes by.
  Index start_generation = 0;
  /// The state around the pattern. In a text, that is also what its dead cells stand for, and the other way round.
  State background = 0;
  /// Nobody gave the replicas' seeds, so those of a checkpoint that is resumed win.
  bool seeds_are_open = false;
  /// Other files that have been read, which no output may replace.
  std::vector<std::filesystem::path> spared = {};
  std::vector<LayerFile> layers = {};
  /// Where replicas have inputs of their own: the setup of a run from one of those alone.
  std::function<Setup(const std::string& input)> from_input = {};

  bool has_boxed_soup() const { return soup && soup->box; }
  /// For a record.
  std::optional<std::string> input_name() const {
    return pattern && pattern->header().is_from_memory ? "an array" : std::optional<std::string>(input);
  }
};

/// Throws InputError. It needs no device, and takes no longer than reading the input.
Setup resolve(const ProblemRequest& given);

/// For timing a problem: with its rule's own start, or else an even soup.
Setup with_usual_start(const Problem& problem);

}  // namespace halocell::simulation
