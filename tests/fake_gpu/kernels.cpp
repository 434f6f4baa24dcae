// The stand-in driver's kernels. It copies, seeds and sums cells as a GPU does, and steps any bit-sliced rule as Life.
// Other kernels do nothing.
#include <algorithm>
#include <bit>
#include <list>

#include "kernels/bit_sliced/templates/sweep.hpp"
#include "kernels/utility/templates/cell_tasks.hpp"
#include "kernels/utility/templates/survey_task.hpp"
#include "tests/fake_gpu/objects.hpp"

// NOLINTBEGIN(readability-identifier-naming): cuda.h names them.
struct CUfunc_st {
  CUmodule module;
  std::string name;
};

struct CUmod_st {
  CUcontext context;
  /// As the stand-in for NVRTC leaves it.
  std::string source;
  std::list<CUfunc_st> functions = {};
};
// NOLINTEND(readability-identifier-naming)

namespace halocell::fake {
namespace {

using namespace kernel;
using Rows = std::vector<std::vector<u32>>;

/// 0 if it has none.
int constant_in(const CUmod_st& module, const std::string& name) {
  const std::size_t at = module.source.find(name + " = ");
  return at != std::string::npos ? std::stoi(module.source.substr(at + name.size() + 3, 8)) : 0;
}

template <class Task, class... Extra>
void for_each_item(const Task& task, Extra&... extra) {
  for (i64 slice = 0; slice < task.slices(); ++slice) {
    for (i64 row = 0; row < task.rows(); ++row) {
      for (i64 column = 0; column < task.columns(); ++column) task(slice, row, column, extra...);
    }
  }
}

/// It loses the first row and the last.
Rows next_generation(const Rows& rows, i64 top, const Rectangle& live) {
  Rows next(rows.size() - 2, std::vector<u32>(rows.front().size()));
  for (i64 y = 0; y < std::ssize(next); ++y) {
    for (i64 x = 0; x < std::ssize(next[y]) && top + y >= live.top && top + y < live.bottom; ++x) {
      u32 ones = 0;
      u32 twos = 0;
      u32 more = 0;
      for (const i64 row : {y, y + 1, y + 2}) {
        const std::vector<u32>& words = rows[row];
        const u32 west = words[x] << 1 | (x > 0 ? words[x - 1] >> 31 : 0);
        const u32 east = words[x] >> 1 | (x + 1 < std::ssize(words) ? words[x + 1] << 31 : 0);
        for (const u32 neighbour : {west, east, row == y + 1 ? 0 : words[x]}) {
          more |= twos & ones & neighbour;
          twos ^= ones & neighbour;
          ones ^= neighbour;
        }
      }
      next[y][x] = ~more & twos & (ones | rows[y + 1][x]) & bits_between(live.left, live.right, 32 * x, 0);
    }
  }
  return next;
}

void step_life(const SweepArguments& sweep, int generations, int shift) {
  const auto view_of = [&](const u32* words) {
    return View{const_cast<u32*>(words), 0, 0, 0, sweep.row_words, 0, 0, 1, shift};
  };
  Rows rows;
  for (i64 y = -generations; y < sweep.rows + generations; ++y) {
    rows.emplace_back();
    for (i64 x = 0; x < sweep.words; ++x) rows.back().push_back(view_of(sweep.from).plain_word(0, y, x));
  }
  for (int left = generations - 1; left >= 0; --left) rows = next_generation(rows, -left, sweep.live);
  const View to = view_of(sweep.to);
  for (i64 y = 0; y < sweep.rows; ++y) {
    for (i64 x = 0; x < sweep.words; ++x)
      *to.address(0, y, x) = to.interleaved_word(x, [&](i64 index) { return rows[y][index]; });
  }
}

void add_totals(const TotalsTask& whole) {
  for (i64 part = 0; part < whole.parts(); ++part) {
    const TotalsTask task = whole.part(part);
    PartialTotals partial;
    for_each_item(task, partial);
    task.totals->population += partial.totals().population;
    task.totals->checksum_low += partial.totals().checksum_low;
    task.totals->checksum_high += partial.totals().checksum_high;
  }
}

template <class Value>
Value argument(void** arguments, int place = 0) {
  return *static_cast<Value*>(arguments[place]);
}

std::function<void()> work_of(const CUfunc_st& function, void** arguments, unsigned parts) {
  const auto own = [gpu = function.module->context->gpu](const void* memory) {
    require(gpu_holding(memory, 1) == gpu, "a kernel works on its own GPU's memory");
  };
  if (setting("idle")) return [] {};
  if (function.name == "copy" && function.module->source.find("CopyTask") != std::string::npos) {
    return [own, tasks = argument<const CopyTask*>(arguments), count = argument<i64>(arguments, 1)] {
      std::for_each_n(tasks, count, [&](const CopyTask& task) {
        own(task.from.words);
        own(task.to.words);
        for_each_item(task);
      });
    };
  }
  if (function.name == "survey") {
    return [own, tasks = argument<const SurveyTask*>(arguments), count = argument<i64>(arguments, 1)] {
      std::for_each_n(tasks, count, [&](const SurveyTask& task) {
        own(task.later.words);
        own(task.marks);
        for_each_item(task);
      });
    };
  }
  if (function.name == "soup") return [task = argument<SoupTask>(arguments)] { for_each_item(task); };
  if (function.name == "totals") return [task = argument<TotalsTask>(arguments)] { add_totals(task); };
  if (function.name != "advance" || constant_in(*function.module, "kCarried") == 0) return [] {};
  const int shift = std::countr_zero<unsigned>(std::max(constant_in(*function.module, "kInterleave"), 1));
  return [=, pass = argument<PassArguments>(arguments)] {
    std::for_each_n(pass.sweeps, parts, [&](const SweepArguments& sweep) {
      own(sweep.to);
      step_life(sweep, pass.generations, shift);
    });
  };
}

}  // namespace
}  // namespace halocell::fake

using namespace halocell::fake;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const Lock lock;
  require(!this_thread_captures(), "no module is loaded during a capture");
  *module = new CUmod_st{&current_context(), static_cast<const char*>(image)};
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  const Lock lock;
  require(module->context == &current_context(), "a module is unloaded in its own context");
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const Lock lock;
  *function = &module->functions.emplace_back(CUfunc_st{module, name});
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) {
  *value = 0;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned, unsigned,
                        unsigned, CUstream stream, void** arguments, void**) {
  const Lock lock;
  require(function->module->context == stream->context && stream->context == &current_context(),
          "a kernel, its stream and the current context are of one GPU");
  require(std::min({x, y, z, threads}) > 0 && x < 1U << 31 && std::max(y, z) < 1U << 16 && threads <= 1024,
          "a launch is within the limits");
  add_work(stream, [work = work_of(*function, arguments, y)] {
    static long kernels = 0;
    work();
    if (++kernels == setting("stall")) stall();
    return true;
  });
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
