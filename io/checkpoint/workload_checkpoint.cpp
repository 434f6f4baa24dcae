#include "io/checkpoint/workload_checkpoint.hpp"

namespace halocell::io {

void mark_workload_checkpoint(const hdf5::Handle& file, const WorkloadCheckpoint& mark) {
  const hdf5::Attributes attributes(file);
  attributes.set_text("workload", mark.workload);
  attributes.set_number("steps", mark.steps);
}

std::optional<WorkloadCheckpoint> workload_checkpoint_of(const hdf5::Handle& file) {
  const hdf5::Attributes attributes(file);
  if (!attributes.has("workload")) return std::nullopt;
  return WorkloadCheckpoint{attributes.text("workload"), attributes.number<Index>("steps")};
}

std::optional<WorkloadCheckpoint> peek_workload_checkpoint(const std::filesystem::path& path) {
  if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return std::nullopt;
  const auto lock = hdf5::exclusive();
  try {
    const hdf5::Handle access = hdf5::file_access();
    return workload_checkpoint_of(hdf5::Handle(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get())));
  } catch (const hdf5::Error&) {
    return std::nullopt;
  }
}

}  // namespace halocell::io
