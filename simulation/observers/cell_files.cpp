#include "simulation/observers/cell_files.hpp"

#include "simulation/observers/filming.hpp"
#include "simulation/observers/space_time.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/outputs.hpp"
#include "simulation/run.hpp"

namespace halocell::simulation {

namespace {

class Frames final : public RunObserver {
 public:
  /// The run must have frames.
  explicit Frames(Run& run) : RunObserver(run, Trigger::every(frame_spacing(run.outputs(), run.steps()))) {}

  /// A frame that cannot be written is the last.
  void look(Index step) override;
  /// Writes the file that lists the frames, those of earlier attempts too, if their format has one.
  void finish() override;
};

/// All of Outputs::files but films and the pictures of space and time.
class LastGeneration final : public RunObserver {
 public:
  using RunObserver::RunObserver;

  void finish() override;
};

void Frames::look(Index step) {
  const Index generation = run_.first_generation() + step;
  const std::filesystem::path path = frame_path(*run_.outputs().frames, generation);
  if (!run_.write([&] { write_cells(path, run_.outputs(), run_.engine(), generation); })) trigger_ = Trigger::at_end();
}

void Frames::finish() {
  const Outputs& outputs = run_.outputs();
  const auto write_list = format_of(*outputs.frames).write_list;
  if (write_list == nullptr) return;
  run_.write_on_root([&] {
    std::vector<io::XdmfSnapshot> snapshots;
    for (Index step = 0; step <= run_.step(); step += frame_spacing(outputs, run_.steps())) {
      const Index generation = run_.first_generation() + step;
      const std::filesystem::path data = data_path_of(frame_path(*outputs.frames, generation));
      if (std::error_code missing; std::filesystem::exists(data, missing)) snapshots.push_back({generation, data});
    }
    const Problem& problem = run_.record().problem;
    write_list(*outputs.frames, problem, window_of(outputs, problem), snapshots);
  });
}

void LastGeneration::finish() {
  if (run_.record().stopped_by) return;
  for (const std::filesystem::path& path : run_.outputs().files) {
    if (!is_space_time(path, run_.record().problem) && !is_film(path))
      run_.write([&] { write_output(path, run_.outputs(), run_.engine(), run_.header()); });
  }
}

}  // namespace

std::vector<std::unique_ptr<RunObserver>> cell_file_observers(Run& run) {
  const Outputs& outputs = run.outputs();
  std::vector<std::unique_ptr<RunObserver>> all;
  all.push_back(std::make_unique<LastGeneration>(run));
  if (space_time_spacing(outputs, run.record().problem, run.steps()) > 0)
    all.push_back(std::make_unique<SpaceTime>(run));
  if (outputs.frames && !is_film(*outputs.frames)) all.push_back(std::make_unique<Frames>(run));
  if (!films_of(outputs).empty()) all.push_back(std::make_unique<Filming>(run));
  return all;
}

}  // namespace halocell::simulation
