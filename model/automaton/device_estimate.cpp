#include "model/automaton/device_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "model/automaton/rule_factors.hpp"

namespace halocell::model {
namespace {

/// The soft maximum of two times, shared out as each weighs in it.
std::pair<double, double> shared_maximum(double a, double b, double sharpness) {
  const double total = soft_max({a, b}, sharpness);
  const double share = std::pow(a / total, sharpness);
  return {total * share, total * (1 - share)};
}

/// Shallow passes and narrow runs need fewer registers, so more blocks fit than the plan counts on.
double resident(const RunWork& run, double generations) {
  constexpr double kBaseRegisters = 64;
  const double words = run.planes * run.config.unroll + run.cost.rule.remembered_words * generations;
  const double registers = std::min(kBaseRegisters + run.config.words_per_thread * words, 256.0);
  return std::max(std::floor(run.device.registers_per_processor / (registers * run.config.block_size)), 1.0);
}

}  // namespace

double soft_max(std::initializer_list<double> seconds, double sharpness) {
  const double greatest = std::max(seconds);
  if (greatest <= 0) return 0;
  double sum = 0;
  for (const double each : seconds) sum += std::pow(each / greatest, sharpness);
  return greatest * std::pow(sum, 1 / sharpness);
}

double step_gates(const StreamCost& cost, const Constants& constants, const DeviceDescription& device) {
  const Constants& c = constants;
  const bool gpu = device.kind == DeviceKind::kCuda;
  // An adder's two gates are five operations where gates have only two inputs.
  const double gate_operations = device.has_three_input_gates() ? 1 : 2.5;
  return c.stream_gate_factor *
             (gate_operations * (cost.gates + 2 * cost.compared_digits) + (gpu ? 1 : 3) * cost.shifts) +
         c.step_gates + c.access_gates * cost.accesses + (gpu ? c.edge_gates : 1) * cost.masks +
         c.draw_gates * cost.draws + c.look_up_gates * cost.look_ups;
}

Estimated& Estimated::operator+=(const Estimated& other) {
  logic_seconds += other.logic_seconds;
  memory_seconds += other.memory_seconds;
  latency_seconds += other.latency_seconds;
  return *this;
}

DeviceEstimate::DeviceEstimate(const Machine& machine, const RunWork& run)
    : machine_(machine),
      c_(machine.constants),
      run_(run),
      factors_(machine, run.rule_keys),
      gates_(factors_.are_by_text()
                 ? run.rule_keys.text_gates
                 : run.cost.field_gates.value_or(run.device.has_three_input_gates()
                                                     ? run.cost.rule.gates - run.cost.rule.shared_gates
                                                     : run.cost.rule.two_input_operations)),
      rule_factor_(factors_[""]),
      memory_factor_(run.cost.field_gates ? factors_[field_factor_names("")[1]] : rule_factor_),
      sharers_(real(run.sharers())) {}

double DeviceEstimate::shared_miss(double bytes_each) const { return c_.miss_share(bytes_each * sharers_); }

double DeviceEstimate::shared_seconds(const PassWork& work) const {
  return work.bytes * sharers_ / c_.bandwidth.within(work.working_bytes * sharers_);
}

double DeviceEstimate::memory_seconds(const PassWork& work) const {
  if (machine_.is_gpu()) {
    const double own_seconds = work.bytes / work.busy / c_.processor_bandwidth.within(work.working_bytes * sharers_);
    return soft_max({shared_seconds(work), own_seconds}, c_.sharpness);
  }
  // A host's blocks take turns in its caches.
  PassWork all = work;
  all.working_bytes *= real(run_.placement.slices);
  // The longer a chunk takes, the less the hardware's prefetching keeps up across chunks.
  const double own_seconds = work.bytes / work.busy / c_.processor_bandwidth.within(all.working_bytes / work.busy) *
                             (1 + c_.eviction_share * std::log2(work.generations));
  return std::max(own_seconds, shared_seconds(all));
}

Estimated DeviceEstimate::pass(const PassWork& work) const {
  if (run_.cost.field_gates) return field_pass(work);
  if (work.barriers > 0) return gpu_tile_pass(work);
  if (!run_.cost.stream) return machine_.is_gpu() ? gpu_pass(work) : host_pass(work);
  if (!machine_.is_gpu()) return host_pass(work);
  PassWork streamed = work;
  streamed.bytes *= c_.stream_traffic_factor;
  return gpu_stream_pass(streamed);
}

Estimated DeviceEstimate::gpu_pass(const PassWork& work) const {
  const double interleave = run_.config.words_per_thread;
  const double thread_gates = work.generations * (interleave * gates_ + run_.cost.rule.shift_pairs * c_.shift_gates) +
                              run_.planes * c_.load_gates;
  const double gate_seconds = rule_factor_ * run_.config.block_size / c_.gates_per_second;
  const double edge_gates = work.masked_share * work.generations * run_.planes * c_.edge_gates;
  const double row_seconds = (thread_gates + edge_gates) * gate_seconds;

  // The last blocks of a multiprocessor do not end together, and one alone cannot keep its pipe full.
  const double load = std::min(shared_seconds(work) / (work.rows * row_seconds), 1.0);
  const double blocks_at_once = resident(run_, work.generations);
  const double finish_blocks = (blocks_at_once > 1 ? c_.finish_blocks : 0) + load * c_.loaded_finish_blocks;
  const double logic = (work.rows + finish_blocks * work.longest_rows) * row_seconds;

  const double chain_seconds = run_.cost.rule.depth * c_.gate_latency_seconds / interleave;
  const double waves = std::ceil(work.tasks / blocks_at_once);
  const double row_latency = c_.lone_warp_factor * thread_gates * gate_seconds + c_.row_seconds +
                             work.generations * chain_seconds +
                             shared_miss(work.working_bytes) * c_.miss_seconds / run_.config.unroll;
  // A wave takes about as long as a launch to get its first rows.
  return on_gpu(work, logic, waves * (c_.launch_seconds + work.longest_rows * row_latency));
}

// A tile is loaded, stepped and stored in turn, and at a barrier no warp has work to hide another's wait with.
Estimated DeviceEstimate::gpu_tile_pass(const PassWork& work) const {
  constexpr double kEndBarriers = 6;  // As long as the first load and the last store take.
  const double word_gates = gates_ + 2 * run_.cost.rule.shift_pairs + work.masked_share * run_.planes;
  return {rule_factor_ * work.generations * work.words * word_gates / c_.gates_per_second, memory_seconds(work),
          c_.launch_seconds + (work.barriers + kEndBarriers) * c_.barrier_seconds};
}

Estimated DeviceEstimate::gpu_stream_pass(const PassWork& work) const {
  const double gate_seconds = rule_factor_ * run_.config.block_size / c_.gates_per_second;
  const double step_seconds = step_gates(*run_.cost.stream, c_, run_.device) * gate_seconds;
  const double task_seconds = work.rows / work.tasks * step_seconds + c_.piece_gates * gate_seconds;
  // Most programs need half of the registers that the compiler may give them.
  const double resident = 2.0 * kResidentStreamThreads / run_.config.block_size;
  const double wait_seconds = c_.step_latency_seconds + shared_miss(work.working_bytes) * c_.miss_seconds;
  return on_gpu(work, (work.tasks + c_.stream_finish_blocks) * task_seconds,
                std::max(work.tasks / resident, 1.0) * (task_seconds + work.longest_rows * wait_seconds));
}

Estimated DeviceEstimate::field_pass(const PassWork& work) const {
  const double cell_gates = work.generations * gates_ + field_access_gates(run_.planes);
  const double logic = rule_factor_ * work.words * cell_gates / c_.gates_per_second;
  const double latency_factor = factors_[field_factor_names("")[2]];
  if (machine_.is_gpu()) {
    // A shallower pass has one factor for all, unless it has all three.
    const auto names = field_factor_names(shallow_factor_name("", static_cast<int>(work.generations)));
    const auto shallow = [&](int i) { return factors_[names[factors_.has(names[i]) ? i : 0]]; };
    // A multiprocessor's own limit on bytes grows with its cells as its instructions do, so one factor serves both.
    const auto [core, moving] =
        shared_maximum(shallow(0) * logic, shallow(1) * memory_factor_ * shared_seconds(work), c_.sharpness);
    // Each pass starts and ends with threads that run alone, with only a few instructions under way at once.
    constexpr double kOverlapped = 4;
    const double thread_seconds =
        c_.step_latency_seconds + work.longest_rows * cell_gates * c_.gate_latency_seconds / kOverlapped;
    return {core, moving, shallow(2) * latency_factor * thread_seconds + c_.launch_seconds};
  }
  const double row_seconds = latency_factor * (work.tasks * c_.tile_seconds + work.rows * run_.planes * c_.row_seconds);
  const auto [computing, moving] = shared_maximum((logic + row_seconds) * host_slowdown(work.busy),
                                                  memory_factor_ * memory_seconds(work), c_.sharpness);
  return {computing, moving, c_.launch_seconds * std::log2(work.busy)};
}

Estimated DeviceEstimate::on_gpu(const PassWork& work, double logic_seconds, double latency_seconds) const {
  const auto [issuing, waiting] = shared_maximum(logic_seconds, latency_seconds, 2 * c_.sharpness);
  const auto [core, moving] = shared_maximum(issuing + waiting, memory_factor_ * memory_seconds(work), c_.sharpness);
  const double scale = core / (issuing + waiting);
  return {scale * issuing, moving, scale * waiting + c_.launch_seconds};
}

double DeviceEstimate::turns(double threads) const {
  return std::max(threads * sharers_ / machine_.device.processors, 1.0);
}

double DeviceEstimate::host_slowdown(double threads) const {
  const double crowding = c_.crowding.within(threads * sharers_) - 1;
  return std::max(1 + crowding * (threads > 1 ? c_.thread_crowding : 1), 0.5) * turns(threads);
}

Estimated DeviceEstimate::host_pass(const PassWork& work) const {
  const double word_gates = gates_ + run_.cost.rule.shift_pairs * c_.shift_gates / run_.config.words_per_thread +
                            run_.planes * work.masked_share;
  const double load_gates = c_.load_gates + c_.dealing_gates * std::log2(run_.config.words_per_thread);
  const double gates = work.words * (run_.cost.stream ? step_gates(*run_.cost.stream, c_, run_.device)
                                                      : work.generations * word_gates + run_.planes * load_gates);
  const double narrowing =
      run_.config.vector_bits > 0 ? 1.0 * machine_.device.vector_bits / run_.config.vector_bits : 1;
  const double logic = rule_factor_ * narrowing * gates / c_.gates_per_second + work.tasks * c_.tile_seconds +
                       work.rows * run_.planes * c_.row_seconds;

  const auto [computing, moving] =
      shared_maximum(logic * host_slowdown(work.busy), memory_factor_ * memory_seconds(work), c_.sharpness);
  return {computing, moving, c_.launch_seconds * std::log2(work.busy)};
}

double DeviceEstimate::copies(const CopyWork& work, double block_bytes) const {
  // A partial run costs as much to find as three words to shift.
  const double run_words = run_.cost.stream ? 1 : run_.config.words_per_thread;
  const double run_seconds =
      work.whole_runs * c_.whole_run_seconds + work.partial_runs * c_.partial_run_seconds * (3 + run_words) / 7;
  const double far_rows = shared_miss(block_bytes) * work.scattered_rows;
  const double processors = run_.device.processors;
  if (machine_.is_gpu()) {
    const double own_seconds = (run_seconds + far_rows * c_.scattered_run_seconds) / processors;
    const double moving_seconds = shared_seconds({.bytes = work.bytes, .working_bytes = block_bytes});
    return c_.copy_seconds + (work.partial_runs > 0 ? c_.partial_copy_seconds : 0) +
           std::max(own_seconds, moving_seconds + sharers_ * far_rows * c_.scattered_row_seconds);
  }
  return (work.copies * c_.copy_seconds + run_seconds) * turns(1) +
         work.forks * c_.launch_seconds * std::log2(processors) +
         work.bytes / c_.processor_bandwidth.within(block_bytes) + far_rows * c_.scattered_row_seconds;
}

}  // namespace halocell::model
