#include "io/checkpoint_summary.hpp"

#include "io/checkpoint_file.hpp"
#include "io/checkpoint_paths.hpp"

namespace halocell {

std::optional<CheckpointSummary> peek_checkpoint(const std::filesystem::path& path) {
  for (const std::filesystem::path& candidate : {path, previous_checkpoint(path)}) {
    try {
      const CheckpointHeader header = CheckpointReader(candidate).header();
      CheckpointSummary summary{.start_generation = header.run.start_generation,
                                .generation = header.generation,
                                .steps = header.steps,
                                .attempts = std::ssize(header.attempts),
                                .checkpoint_seconds = header.checkpoint_seconds};
      for (const Attempt& attempt : header.attempts) summary.step_seconds += attempt.step_seconds;
      return summary;
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace halocell
