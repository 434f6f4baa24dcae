#include "simulation/observers/frames.hpp"

#include "io/arrays/xdmf.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell {

Frames::Frames(const OutputRequest& request, Simulation& simulation, Index first_generation, Index steps,
               std::vector<std::string>& errors)
    : request_(request),
      simulation_(simulation),
      first_generation_(first_generation),
      spacing_(frame_spacing(request, steps)),
      errors_(errors),
      writing_(request.frames.has_value()) {}

Index Frames::next_look(Index step) const { return writing_ ? round_up(step + 1, spacing_) : kNeverStep; }

void Frames::look(Index step) {
  if (!writing_ || step % spacing_ != 0) return;
  const Index generation = first_generation_ + step;
  writing_ = attempt([&] { write_cells(frame_path(*request_.frames, generation), request_, simulation_, generation); },
                     errors_);
}

void Frames::list(Index step) {
  if (!request_.frames || format_of(*request_.frames) != OutputFormat::kXdmf || !simulation_.world().is_root()) return;
  std::vector<XdmfSnapshot> snapshots;
  for (Index generation = first_generation_; generation <= first_generation_ + step; generation += spacing_) {
    const std::filesystem::path data = xdmf_data_path(frame_path(*request_.frames, generation));
    if (std::error_code missing; std::filesystem::exists(data, missing)) snapshots.push_back({generation, data});
  }
  const Problem& problem = simulation_.plan().problem();
  attempt([&] { write_xdmf(*request_.frames, problem, window_of(request_, problem), snapshots); }, errors_);
}

}  // namespace halocell
