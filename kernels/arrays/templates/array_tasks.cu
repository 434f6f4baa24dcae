// The GPU's entry points for the tasks of arrays. Any number of blocks is right: warps stride over the parts of rows.
#include "kernels/arrays/templates/array_tasks.hpp"

using namespace halocell::kernel;

template <class Task>
HALOCELL_INLINE void for_each_part(const Task& task) {
  const Triple size = task.size();
  const i64 parts = (size.x + Task::kPartItems - 1) / Task::kPartItems;
  const i64 warps = i64{gridDim.x} * blockDim.x / 32;
  for (i64 i = (i64{blockIdx.x} * blockDim.x + threadIdx.x) / 32; i < parts * size.y * size.z; i += warps) {
    const i64 row = i / parts;
    const i64 first = i % parts * Task::kPartItems;
    const RowPart part{row / size.y, row % size.y, first + threadIdx.x % 32, least(first + Task::kPartItems, size.x)};
    if (part.first < part.end) task(part);
  }
}

extern "C" __global__ void check(const CheckTask task) { for_each_part(task); }
extern "C" __global__ void convert(const ConvertTask task) { for_each_part(task); }
extern "C" __global__ void pack(const PackTask task) { for_each_part(task); }
extern "C" __global__ void unpack(const UnpackTask task) { for_each_part(task); }
