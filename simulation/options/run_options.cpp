#include "simulation/options/run_options.hpp"

#include <fmt/ranges.h>

#include "compiler/ir/parameters.hpp"
#include "device/host/host_device.hpp"
#include "model/presets.hpp"
#include "plan/layout.hpp"
#include "simulation/devices.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/output_request.hpp"
#include "simulation/setup/boxed_soup.hpp"

namespace halocell::api {
namespace {

ValueType<std::vector<Index>> extents() {
  return {"whole numbers from 1 to 2^36 joined by x, one for each axis, like 4x2",
          [](const std::string& text) {
            return text.find(',') == std::string::npos
                       ? wholes(1, kLongestSide).parse(replaced(lower_case(text), "x", ","))
                       : std::nullopt;
          },
          [](const std::vector<Index>& sides) { return fmt::format("{}", fmt::join(sides, "x")); }};
}

/// Up to `each` numbers for each axis.
ValueType<std::vector<Index>> coordinates(std::size_t each, const char* wanted) {
  ValueType<std::vector<Index>> type = wholes(0, kLongestSide);
  type.wanted = wanted;
  type.parse = [each, parse = type.parse](const std::string& text) {
    auto numbers = parse(text);
    return numbers && numbers->size() % each == 0 && numbers->size() <= each * kAxes ? numbers : std::nullopt;
  };
  return type;
}

ValueType<std::vector<int>> gpu_list() {
  constexpr Index kMaxGpus = 1024;
  const ValueType<std::vector<Index>> ordinals = wholes(0, kMaxGpus);
  return {"all, or " + ordinals.wanted,
          [ordinals](const std::string& text) -> std::optional<std::vector<int>> {
            if (lower_case(text) == "all") return std::vector<int>{};
            const auto found = ordinals.parse(text);
            return found ? std::optional(std::vector<int>(found->begin(), found->end())) : std::nullopt;
          },
          [](const std::vector<int>& gpus) { return gpus.empty() ? "all" : fmt::format("{}", fmt::join(gpus, ",")); }};
}

OptionGroup problem_options(Problem& problem) {
  return {
      "The problem",
      {row({"rule", "RULE",
            "A string like B3/S23, a name, or a .rule, .hpp or .py file. Default: the input's, else Life."},
           problem.rule, any_text()),
       rule_dir_option(problem.rule_dirs), parameter_option(problem.parameters),
       row({"size", "WxH", "The grid; W or WxHxD for a 1D or 3D rule. Default: the input's own, or none: unbounded."},
           problem.size, extents()),
       row({"boundary", "EDGES",
            boundary_names() + ", by axis as torus,dead, or unbounded. Default: the input's, else torus."},
           problem.boundary, any_text()),
       row({"soup", "P", "Start with each cell alive with probability P.", 0, {"input", "at"}}, problem.soup,
           number(0, 1)),
       row({"soup-box",
            "WxH",
            "Confine the soup to a box in the grid's middle, or with no --size on an empty plane.",
            0,
            {"input"}},
           problem.soup_box, extents()),
       row({"symmetry", "NAME", "Of the soup's box: " + simulation::symmetry_names() + ". Default: C1, which is none."},
           problem.symmetry, any_text()),
       row({"seed", "N", "Of the soup and of a random rule. Default: the input's, else 0, or one for each replica."},
           problem.seed, seed_number()),
       row({"input",
            "FILE",
            "Start from a pattern (.rle, .cells, .lif, .l, .mcl, .mc), an array or image (.npy, .png, .tif, .nc) or a "
            "checkpoint.",
            0,
            {"soup", "soup-box", "symmetry"},
            {},
            {},
            {},
            with_source_file},
           problem.input, file_name(Option::kRead)),
       row({"at", "X,Y",
            "The corner of the input's live cells or the soup's box; X in 1D, X,Y,Z in 3D. Default: centred."},
           problem.at, coordinates(1, "X,Y, or X in 1D and X,Y,Z in 3D, as whole numbers from 0 to 2^36")),
       row({"steps", "N", "Generations from the start, resumed or not. Required; 0 is allowed.", Option::kAlways},
           problem.steps, whole<Index>(0, kMaxGenerations))}};
}

OptionGroup output_options(Outputs& outputs) {
  const auto written = file_name(Option::kWritten);
  const auto steps = whole<Index>(1, kMaxGenerations);
  return {"Output",
          {row({"output", "FILE",
                "The last generation, or a film, as " + simulation::output_extensions() + "; .rle3 in 3D. Repeatable."},
               outputs.files, written),
           row({"window", "X,Y,W,H", "Limit the outputs, but for .h5, to this part; X,W in 1D, X,Y,Z,W,H,D in 3D."},
               outputs.window,
               coordinates(2, "4 whole numbers from 0 to 2^36, X,Y,W,H, or X,W in 1D and X,Y,Z,W,H,D in 3D")),
           row({"frames", "FILE",
                "An output, of any format but .h5, at intervals: one film, or files named by generation."},
               outputs.frames, written),
           row({"frames-every", "N", "Generations between frames. Default: a hundredth of the steps."},
               outputs.frames_every, steps),
           row({"record", "FILE", "Save what --json prints."}, outputs.record, file_name())}};
}

OptionGroup layout_options(Layout& layout) {
  return {
      "Layout (none of these changes a result)",
      {row({"split", "AxB[xC]", "Blocks along each axis, then along any replicas; one a device. Default: chosen."},
           layout.split, extents()),
       row({"halo-depth", "K", "Generations between exchanges. Default: chosen."}, layout.halo_depth,
           whole<Index>(1, kDeepestHalo)),
       row({"overlap", "on|off", "Let halos travel while the interior runs. Default: on, or the model's choice."},
           layout.overlap, on_or_off()),
       row({"skip", "on|off", "Leave out the parts of the grid that cannot change. Default: on."}, layout.skip,
           on_or_off()),
       row({"graphs", "on|off", "Replay a GPU's launches as CUDA graphs. Default: on."}, layout.graphs, on_or_off()),
       row({"balance", "on|off", "Move the cuts between blocks as it runs, where that saves time. Default: on."},
           layout.balance, on_or_off()),
       row({"kernel-shape", "I,D,R,W",
            "The kernel config: words per thread, fused steps, unroll and block size, and perhaps a width in cells. "
            "Default: tuned, or chosen."},
           layout.kernel_shape, any_text())}};
}

}  // namespace

Options options_of(RunSpec& spec) {
  OptionGroup problem = problem_options(spec.problem);
  for (const auto& more : {study_options(spec.problem), ending_options(spec.outputs)})
    problem.options.insert(problem.options.end(), more.begin(), more.end());
  return {problem,
          output_options(spec.outputs),
          picture_options(spec.outputs),
          measurement_options(spec.outputs),
          analysis_options(spec.outputs.analyses),
          checkpoint_options(spec.outputs.checkpoint),
          device_options(spec.layout),
          layout_options(spec.layout),
          machine_options(spec.layout.machine, spec.layout.assumptions),
          general_options()};
}

std::string to_json(const RunSpec& spec) {
  RunSpec defaults;
  return flags_to_json(options_of(defaults), to_flags(spec));
}

RunSpec from_json(std::string_view json) {
  RunSpec defaults;
  return from_flags<RunSpec>(flags_from_json(options_of(defaults), json));
}

Flags checked_flags(const RunSpec& spec, bool keeps_statistics) {
  Flags flags = to_flags(spec);
  const Outputs& outputs = spec.outputs;
  const auto has = [&](const char* name) { return find_flag(flags, name) != nullptr; };
  const auto require = [&](std::initializer_list<const char*> names, bool holds, const char* what) {
    for (const char* name : names) {
      if (!holds && has(name)) throw InputError("--{} needs {}", name, what);
    }
  };
  if (has("stats-every") && has("stats-per-decade"))
    throw InputError("give --stats-every or --stats-per-decade, not both");
  require({"frames-every"}, simulation::frame_spacing(outputs, 1) > 0, "--frames FILE, or a film as --output");
  require({"stats-every", "stats-per-decade"}, outputs.measures() || keeps_statistics,
          "--stats FILE, --burn-in or a --stop flag");
  check_checkpoint_flags(outputs.checkpoint, flags);
  return flags;
}

Option rule_dir_option(std::vector<std::filesystem::path>& folders) {
  return row({"rule-dir", "DIR", "Look here for NAME.rule, after an input's own folder. Repeatable."}, folders,
             file_name());
}

Option parameter_option(std::map<std::string, double>& parameters) {
  Option option{"param", "NAME=VALUE", "A parameter of the rule; 'halocell rules' lists them. Repeatable.",
                Option::kRepeatable | Option::kKeyed | Option::kSorted};
  option.normalise = [](const std::string& text) { return format_parameters({parse_parameter(text)}); };
  option.set = [&parameters](const std::string& text) {
    const auto [name, value] = parse_parameter(text);
    if (!parameters.emplace(name, value).second) throw InputError("--param {} is given more than once", name);
  };
  option.get = [&parameters] {
    std::vector<std::string> texts;
    texts.reserve(parameters.size());
    for (const auto& [name, value] : parameters) texts.push_back(format_parameters({{name, value}}));
    std::ranges::sort(texts);
    return texts;
  };
  return option;
}

Option backend_option(Backend& backend) {
  return row({"backend", "NAME", "auto (a GPU if there is one), cuda, cpu or reference."}, backend,
             one_of<Backend>({"auto", "cuda", "cpu", "reference"}));
}

Option stall_option(std::optional<double>& seconds) {
  return row({"stall-timeout", "SECONDS",
              "End the job if a rank or GPU stalls for this long. Default: 300 (check: 45); 0: never."},
             seconds, number(0, 1e9));
}

OptionGroup checkpoint_options(Checkpoints& checkpoint) {
  constexpr double kLatestUnixSeconds = 1e11;  // So that milliseconds are refused.
  return {
      "Checkpoints (a run that stops early with one exits with 75)",
      {row({"checkpoint", "FILE.h5", "Written at the end, on SIGTERM, SIGINT or SIGUSR1, and when time is up."},
           checkpoint.path, file_name()),
       row({"checkpoint-every", "SECONDS", "Also after each stretch of this length: 600, 10m or 2h."},
           checkpoint.every_seconds, duration()),
       row({"last-checkpoint", "on|off", "Write one after the last step too. Default: on."}, checkpoint.at_end,
           on_or_off()),
       row({"resume", "", "Go on from the checkpoint if there is one, else start."}, checkpoint.resume, on_or_off()),
       row({"wall-time", "TIME", "Stop within this time of the program's start: 90m, 2h or D-HH:MM:SS."},
           checkpoint.wall_seconds, duration()),
       row({"end-time", "UNIX_SECONDS", "Stop by this moment. Default: the end of the Slurm job."},
           checkpoint.end_unix_seconds, number(0, kLatestUnixSeconds))}};
}

void check_checkpoint_flags(const Checkpoints& checkpoint, const Flags& flags) {
  if (checkpoint.every_seconds == 0.0) throw InputError("--checkpoint-every must be longer than 0 seconds");
  if (checkpoint) return;
  for (const char* name : {"checkpoint-every", "wall-time", "end-time"}) {
    if (find_flag(flags, name) != nullptr) throw InputError("--{} needs --checkpoint FILE.h5", name);
  }
  if (checkpoint.resume) throw InputError("--resume needs --checkpoint FILE.h5");
}

OptionGroup device_options(Layout& layout) {
  return {"Devices (none of these changes a result)",
          {backend_option(layout.backend),
           row({"threads", "N", "CPU threads in each rank. Default: its share of the cores."}, layout.threads,
               whole(1, kMaxThreads)),
           row({"devices", "LIST", "The GPUs to drive: all, or 0,1,... Default: one for each rank."}, layout.gpus,
               gpu_list()),
           row({"slices", "N", "Cut each GPU into N sets of multiprocessors, each acting as a device."}, layout.slices,
               whole(1, simulation::kMaxSlices)),
           row({"slice-size", "N", "Multiprocessors in each slice. Default: as many as fit."}, layout.slice_size,
               whole(1, 4096)),
           row({"transport", "NAME", "How halos travel: auto, peer, mpi or nccl."}, layout.transport,
               one_of<Transport>({kTransportNames.begin(), kTransportNames.end()})),
           row({"mpi-device-buffers", "", "Hand GPU memory straight to MPI, which must be CUDA-aware."},
               layout.mpi_device_buffers, on_or_off()),
           stall_option(layout.stall_seconds)}};
}

ValueType<double> port_count() { return number(0.001, 1024); }

OptionGroup machine_options(std::string& machine, Assumptions& assumptions) {
  return {"The machine",
          {row({"machine", "FILE",
                fmt::format("A profile from 'halocell calibrate', a data sheet, or a preset: {}.",
                            fmt::join(model::machine_preset_names(), ", "))},
               machine, any_text()),
           row({"network", "NAME",
                fmt::format("Assume one of these networks: {}.", fmt::join(model::network_preset_names(), ", "))},
               assumptions.network, any_text()),
           row({"ports-per-node", "N", "Network ports that a node's ranks share. Default: the profile's."},
               assumptions.ports_per_node, port_count()),
           row({"set", "NAME=VALUE", "Override a constant, as in network.bytes_per_second=12e9. Repeatable."},
               assumptions.constants, any_text())}};
}

}  // namespace halocell::api
