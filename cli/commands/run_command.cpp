#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/commands/run_summary.hpp"
#include "cli/console.hpp"
#include "cli/options/device_options.hpp"
#include "cli/options/machine_options.hpp"
#include "cli/options/run_options.hpp"
#include "io/record/record_json.hpp"
#include "simulation/run.hpp"
#include "simulation/tuning_store.hpp"

namespace halocell::cli {
namespace {

constexpr std::string_view kRunExamples = R"(  A random soup, with a picture:
    halocell run --size 4096x4096 --soup 0.5 --steps 1000 --output soup.png
  A pattern from Golly, on an unbounded plane:
    halocell run --input gun.rle --steps 500 --output later.rle
  Day & Night between dead edges, with its population every 10 generations:
    halocell run --rule B3678/S34678 --size 2000x1000 --boundary dead --soup 0.5 --seed 7 \
        --steps 5000 --stats population.csv --stats-every 10
  The Ising model's means at 11 temperatures and 8 seeds, side by side:
    halocell run --rule ising --size 64x64 --soup 1 --steps 20000 --burn-in 5000 --stats-every 10 \
        --replicas param.temperature=2.2..2.3:0.01 --replicas seed=1..8 --record ising.json
  A rule of your own, with a frame every 50 generations:
    halocell run --rule wave.hpp --size 512x512 --steps 1000 --frames wave.png --frames-every 50
  On four ranks, with the record as JSON:
    mpirun -n 4 halocell run --size 65536x65536 --soup 0.5 --steps 1000 --json
  A long run in pieces of two hours, with the same command for each:
    halocell run --size 65536x65536 --soup 0.5 --steps 100000000 \
        --checkpoint life.h5 --resume --wall-time 2h
)";

void run_problem(const Settings& settings, const World& world, const Stopwatch& started) {
  Setup setup;
  RunOptions options;
  GeneralSettings general;
  world.agree([&] {
    general = read_general(settings);
    options.started = started;
    options.devices = read_device_request(settings);
    options.engine = {read_transport(settings), settings.enabled("graphs", true)};
    options.outputs = read_outputs(settings);
    options.machine = read_machine(settings);
    setup = resolve(read_problem(settings));
    options.layout = read_layout(settings, setup.problem);
  });
  Console console(voice_for(world, general.quiet));
  if (world.is_root()) options.tuned_shapes = remembered_shapes(console);
  const Record record = run(setup, options, world, console);
  world.on_root([&] { print_result(general.json ? to_json(record) : summary(record)); });
  if (!record.stopped_by) return;
  if (world.is_root()) {
    print_message(fmt::format("stopped at generation {} ({}) with {} left; --resume goes on from {}", record.generation,
                              *record.stopped_by, counted(record.steps_left, "step"),
                              options.outputs.checkpoint->path.string()));
  }
  throw StoppedEarly();
}

}  // namespace

Command run_command() {
  return {"run", "Run a cellular automaton on a GPU, on CPUs or across MPI ranks.", kRunExamples, run_options(),
          run_problem};
}

}  // namespace halocell::cli
