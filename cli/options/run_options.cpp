#include "cli/options/run_options.hpp"

#include <cmath>

#include "base/text.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/rule_options.hpp"

namespace halocell::cli {
namespace {

std::optional<CheckpointRequest> read_checkpoint(const Settings& settings) {
  constexpr double kLatestUnixSeconds = 1e11;  // So that milliseconds are refused.
  CheckpointRequest request{.every_seconds = settings.duration("checkpoint-every"),
                            .resume = settings.enabled("resume"),
                            .wall_seconds = settings.duration("wall-time"),
                            .end_unix_seconds = settings.real("end-time", 0, kLatestUnixSeconds)};
  if (request.every_seconds == 0.0) throw InputError("--checkpoint-every must be longer than 0 seconds");
  if (!settings.has("checkpoint")) {
    for (const char* name : {"checkpoint-every", "wall-time", "end-time"}) {
      if (settings.has(name)) throw InputError("--{} needs --checkpoint FILE.h5", name);
    }
    if (request.resume) throw InputError("--resume needs --checkpoint FILE.h5");
    return std::nullopt;
  }
  request.path = settings.get("checkpoint")->text;
  const std::optional<Index> job_end = parse_integer(environment("SLURM_JOB_END_TIME").value_or(""));
  if (!request.end_unix_seconds && job_end > 0) request.end_unix_seconds = static_cast<double>(*job_end);
  return request;
}

void read_window(const Settings& settings, OutputRequest& outputs) {
  const auto numbers = settings.integers("window", 0, kLongestSide);
  if (!numbers) return;
  const std::size_t axes = numbers->size() / 2;
  if (numbers->size() % 2 != 0 || axes > kAxes) {
    settings.refuse("window", "4 whole numbers, X,Y,W,H, or X,W in one dimension and X,Y,Z,W,H,D in three");
  }
  Box window = Box::of_size({1, 1, 1});
  for (std::size_t axis = 0; axis < axes; ++axis) {
    window.low[axis] = (*numbers)[axis];
    window.high[axis] = window.low[axis] + (*numbers)[axes + axis];
  }
  outputs.window = window;
  outputs.window_axes = static_cast<int>(axes);
}

void read_pictures(const Settings& settings, OutputRequest& outputs) {
  outputs.picture_side = settings.integer("picture-size", 1, kLongestPictureSide).value_or(outputs.picture_side);
  if (const auto shown = settings.get("show")) outputs.shown = shown->text;
  if (const auto range = settings.get("colour-range")) {
    const std::vector<std::string> ends = split(range->text, ",");
    const auto number = [](const std::string& text) { return parse_number<double>(text).value_or(NAN); };
    const ValueRange& values = outputs.colour_range.emplace(ValueRange{number(ends.front()), number(ends.back())});
    if (ends.size() != 2 || !std::isfinite(values.low) || !std::isfinite(values.high) || values.low >= values.high) {
      settings.refuse("colour-range", "two numbers, the lower first, like 0,0.5");
    }
  }
  if (const auto frames = settings.get("frames")) outputs.frames = frames->text;
  outputs.frames_every = settings.integer("frames-every", 1, kMaxGenerations);
  if (outputs.frames_every && !outputs.frames) throw InputError("--frames-every needs --frames FILE");
}

void read_measurements(const Settings& settings, OutputRequest& outputs) {
  if (const auto plot = settings.get("plot")) outputs.plot = plot->text;
  if (const auto stats = settings.get("stats")) outputs.stats = stats->text;
  outputs.stats_every = settings.integer("stats-every", 1, kMaxGenerations).value_or(outputs.stats_every);
  outputs.stats_per_decade = settings.integer("stats-per-decade", 1, kMaxPerDecade).value_or(0);
  outputs.burn_in = settings.integer("burn-in", 0, kMaxGenerations);
  outputs.stops = {settings.enabled("stop-on-extinction"),
                   settings.integer("stop-on-period", 1, kLongestPeriod).value_or(0)};
  if (settings.has("stats-every") && settings.has("stats-per-decade")) {
    throw InputError("give --stats-every or --stats-per-decade, not both");
  }
  for (const char* name : {"stats-every", "stats-per-decade"}) {
    if (settings.has(name) && !outputs.measures())
      throw InputError("--{} needs --stats FILE, --burn-in or a --stop-on flag", name);
  }
}

}  // namespace

OptionGroups run_options() {
  return {
      {"The problem",
       {{"rule", "RULE", "A string like B3/S23, a name, a .rule file or a .hpp one. Default: the input's, else Life."},
        rule_dir_option(),
        parameter_option(),
        {"size", "WxH", "The grid; W or WxHxD for a 1D or 3D rule. Default: the input's own, or none: unbounded."},
        {"boundary", "EDGES", "torus, dead, by axis as torus,dead, or unbounded. Default: the input's, else torus."},
        {"soup", "P", "Start with each cell alive with probability P."},
        {"seed", "N", "Of the soup and of a random rule. Default: the input's, else 0, or one for each replica."},
        {"input", "FILE", "Start from a pattern (.rle, .cells, .lif, .mcl, .mc), an array (.npy) or a checkpoint."},
        {"at", "X,Y", "Put the corner of the input's live cells here; X in 1D, X,Y,Z in 3D. Default: centred."},
        {"steps", "N", "Generations from the start, resumed or not. Required; 0 is allowed."},
        {.name = "replicas",
         .value = "NAME=LIST",
         .help = "Runs side by side: seed=1..100, or param.temperature=2.2..2.3:0.01. Repeat it to combine them.",
         .repeatable = true,
         .keyed = true},
        {"burn-in", "N", "Take means, with errors, of what is measured after this many steps."},
        {"stop-on-extinction", nullptr, "End when no cell is alive."},
        {"stop-on-period", "N", "End when the cells come back within this many generations."}}},
      {"Output",
       {{"output", "FILE", "The last generation, as .rle (.rle3 in 3D), .npy, .png, .h5 or .xdmf. Repeatable.", true},
        {"window", "X,Y,W,H", "Limit the outputs, but for .h5, to this part; X,W in 1D, X,Y,Z,W,H,D in 3D."},
        {"picture-size", "PIXELS", "Scale a picture down to at most this side. Default: 2048."},
        {"show", "NAME", "The field or observable of a C++ rule that pictures show. Default: its PICTURE."},
        {"colour-range", "LOW,HIGH", "The values at the two ends of their colours. Default: the rule's, else theirs."},
        {"frames", "FILE", "A .png, .xdmf, .npy or .rle along the way, with its generation added to the name."},
        {"frames-every", "N", "Generations between frames. Default: a hundredth of the steps."},
        {"stats", "FILE", "A CSV file of the population, the cells in each state, and the rule's observables."},
        {"stats-every", "N", "Generations between measurements: for its rows, for means and for stops. Default: 1."},
        {"stats-per-decade", "N", "Instead, this many measurements for each factor of ten in the steps."},
        {"plot", "FILE.svg", "Draw the statistics."},
        {"record", "FILE", "Save what --json prints."}}},
      {"Checkpoints (a run that stops early with one exits with 75)",
       {{"checkpoint", "FILE.h5", "Written at the end, on SIGTERM, SIGINT or SIGUSR1, and when time is up."},
        {"checkpoint-every", "SECONDS", "Also after each stretch of this length: 600, 10m or 2h."},
        {"resume", nullptr, "Go on from the checkpoint if there is one, else start."},
        {"wall-time", "TIME", "Stop within this time of the program's start: 90m, 2h or D-HH:MM:SS."},
        {"end-time", "UNIX_SECONDS", "Stop by this moment. Default: the end of the Slurm job."}}},
      device_options(),
      {"Layout (nor do these)",
       {{"split", "AxB[xC]", "Blocks along each axis, then along any replicas; one a device. Default: chosen."},
        {"halo-depth", "K", "Generations between exchanges. Default: chosen."},
        {"overlap", "on|off", "Let halos travel while the interior runs. Default: on, or the model's choice."},
        {"graphs", "on|off", "Replay a GPU's launches as CUDA graphs. Default: on."},
        {"kernel-shape", "I,D,R,W", "The kernel's interleave, depth, rows and width. Default: tuned, or chosen."}}},
      machine_options(),
      general_options()};
}

ProblemRequest read_problem(const Settings& settings, std::optional<Index> default_steps) {
  ProblemRequest request;
  request.rule = settings.get("rule");
  request.rule_options = read_rule_options(settings);
  request.size = settings.get("size");
  request.boundary = settings.get("boundary");
  request.seed = settings.unsigned_integer("seed");
  request.replicas = settings.all("replicas");
  // A start that is given as a flag replaces the other kind in a config file.
  const auto stands = [&](const char* start, const char* other) {
    return settings.has(start) && (settings.is_flag(start) || !settings.is_flag(other));
  };
  if (stands("soup", "input")) request.soup = Soup{*settings.real("soup", 0, 1)};
  if (stands("input", "soup")) request.input = settings.get("input")->text;
  if (const auto at = settings.integers("at", 0, kLongestSide); at && stands("at", "soup")) {
    if (at->size() > kAxes) settings.refuse("at", "X,Y, or X in one dimension and X,Y,Z in three");
    std::ranges::copy(*at, request.at.emplace().begin());
    request.at_axes = static_cast<int>(at->size());
  }
  const std::optional<Index> steps =
      settings.has("steps") ? settings.integer("steps", 0, kMaxGenerations) : default_steps;
  if (!steps) throw InputError("--steps N is missing: how many generations should run? (--help has examples)");
  request.steps = *steps;
  return request;
}

OutputRequest read_outputs(const Settings& settings) {
  OutputRequest outputs;
  outputs.files = settings.paths("output");
  read_window(settings, outputs);
  read_pictures(settings, outputs);
  read_measurements(settings, outputs);
  if (const auto record = settings.get("record")) outputs.record = record->text;
  outputs.checkpoint = read_checkpoint(settings);
  outputs.spared = settings.existing({"config", "machine"});
  return outputs;
}

Layout read_layout(const Settings& settings, const Problem& problem) {
  Layout layout;
  if (const auto split = settings.get("split")) {
    layout.split = split->parse([&](const std::string& text) { return parse_split(text, problem); });
  }
  layout.halo_depth = settings.integer("halo-depth", 1, kDeepestHalo);
  if (settings.has("overlap")) layout.overlap = settings.enabled("overlap");
  if (const auto shape = settings.get("kernel-shape")) layout.shape = shape->parse(parse_shape);
  return layout;
}

}  // namespace halocell::cli
