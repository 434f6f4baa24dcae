#include "model/automaton/device_estimate.hpp"

#include <algorithm>
#include <cmath>

#include "model/automaton/field_cost.hpp"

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
  constexpr double kBaseRegisters = 32;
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
  const double gates =
      c.stream_gate_factor * (gate_operations * (cost.gates + 2 * cost.compared_digits) + (gpu ? 1 : 3) * cost.shifts) +
      c.step_gates + c.access_gates * cost.accesses + c.edge_gates * cost.masks + c.draw_gates * cost.draws +
      c.look_up_gates * cost.look_ups;
  // Long code leaves room for fewer warps, and outgrows the instruction cache.
  constexpr double kLongCode = 2048;
  return gates * (1 + c.long_code_share * std::min(cost.instructions / kLongCode, 2.0));
}

double miss_share(double working_bytes, double cache_bytes, double steepness) {
  return 1 - 1 / (1 + std::pow(working_bytes / cache_bytes, steepness));
}

double bytes_per_second_at(const Machine& machine, double working_bytes) {
  const RunWork run{.device = machine.device};
  const PassWork copy{
      .generations = 1, .bytes = 1, .busy = 1.0 * machine.device.processors, .working_bytes = working_bytes};
  // Within a core's own caches, the instructions that load and store are the limit.
  const Constants& c = machine.constants;
  const double instruction_seconds =
      machine.is_gpu() ? 0 : c.load_gates / c.gates_per_second / (2 * kWordBytes) / copy.busy;
  return 1 / (DeviceEstimate(machine, run).memory_seconds(copy) + instruction_seconds);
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
      gates_(run.device.has_three_input_gates() ? run.cost.rule.gates : run.cost.rule.two_input_operations),
      sharers_(static_cast<double>(machine.is_gpu() ? run.placement.slices : run.placement.ranks_per_node)) {
  if (machine.rule_factors.empty()) return;
  memory_factor_ = rule_factor_ = factor(run.rule_name);
  if (!run.cost.field_gates) return;
  const std::array<std::string, 3> names = field_factor_names(run.rule_name);
  memory_factor_ = factor(names[1]);
  latency_factor_ = factor(names[2]);
}

double DeviceEstimate::factor(const std::string& name) const {
  const auto probed = machine_.rule_factors.find(name);
  return probed != machine_.rule_factors.end() ? probed->second : 1;
}

double DeviceEstimate::shared_miss(double bytes_each) const {
  return miss_share(bytes_each * sharers_, c_.cache_bytes, c_.cache_steepness);
}

double DeviceEstimate::core_miss(double bytes) const {
  constexpr double kSteepness = 3;
  return miss_share(bytes, c_.core_cache_bytes, kSteepness);
}

double DeviceEstimate::shared_seconds(const PassWork& work) const {
  // The kernels of bits, which calibrate it, never ask the cache for all that it can give to plain loads of words.
  const double cache_bytes_per_second = (run_.cost.field_gates ? 2 : 1) * c_.cache_bytes_per_second;
  const double miss = shared_miss(work.working_bytes);
  return work.bytes * sharers_ * (miss / c_.memory_bytes_per_second + (1 - miss) / cache_bytes_per_second);
}

double DeviceEstimate::memory_seconds(const PassWork& work) const {
  if (machine_.is_gpu())
    return soft_max({shared_seconds(work), work.bytes / work.busy / c_.processor_bytes_per_second}, c_.sharpness);
  const double working_bytes = work.working_bytes * static_cast<double>(run_.placement.slices);
  const double near_miss = core_miss(working_bytes / work.busy);
  const double miss = near_miss * shared_miss(working_bytes);
  // The longer a chunk takes, the less the hardware's prefetching keeps up across chunks.
  const double byte_seconds = (near_miss / c_.cache_bytes_per_second + miss / c_.processor_bytes_per_second) *
                              (1 + c_.eviction_share * std::log2(work.generations));
  return std::max(work.bytes / work.busy * byte_seconds + work.rows * miss * c_.miss_seconds,
                  work.bytes * sharers_ * miss / c_.memory_bytes_per_second);
}

Estimated DeviceEstimate::pass(const PassWork& work) const {
  if (run_.cost.field_gates) return field_pass(work);
  if (!run_.cost.stream) return machine_.is_gpu() ? gpu_pass(work) : host_pass(work);
  PassWork streamed = work;
  streamed.bytes *= c_.stream_traffic_factor;
  return machine_.is_gpu() ? gpu_stream_pass(streamed) : host_pass(streamed);
}

Estimated DeviceEstimate::gpu_pass(const PassWork& work) const {
  const double interleave = run_.config.words_per_thread;
  const double run_gates = c_.shift_gates + c_.narrow_gates * (4 / interleave - 1) / 3;
  const double thread_gates =
      work.generations * (interleave * gates_ + run_.cost.rule.shift_pairs * run_gates) + run_.planes * c_.load_gates;
  const double gate_seconds = rule_factor_ * run_.config.block_size / c_.gates_per_second;
  const double edge_gates = work.masked_share * work.generations * run_.planes * c_.edge_gates;
  const double row_seconds = (thread_gates + edge_gates) * gate_seconds;

  // The last blocks of a multiprocessor do not end together, and one alone cannot keep its pipe full.
  const double load = std::min(shared_seconds(work) / (work.rows * row_seconds), 1.0);
  const double finish_blocks = c_.finish_blocks + load * c_.loaded_finish_blocks;
  const double logic = (work.rows + finish_blocks * work.longest_rows) * row_seconds;

  const double chain_seconds = c_.generation_seconds + run_.cost.rule.depth * c_.gate_latency_seconds / interleave;
  const double waves = std::ceil(work.tasks / resident(run_, work.generations));
  const double latency =
      waves * work.longest_rows *
      (c_.lone_warp_factor * thread_gates * gate_seconds + c_.row_seconds + work.generations * chain_seconds +
       shared_miss(work.working_bytes) * c_.miss_seconds / run_.config.unroll);

  return on_gpu(work, logic, latency);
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
  const double cell_gates = work.generations * *run_.cost.field_gates + field_access_gates(run_.planes);
  const double logic = rule_factor_ * work.words * cell_gates / c_.gates_per_second;
  if (machine_.is_gpu()) {
    // A shallower pass has one factor for all, unless it has all three.
    const auto names = field_factor_names(shallow_factor_name(run_.rule_name, static_cast<int>(work.generations)));
    const auto shallow = [&](int i) { return factor(names[machine_.rule_factors.contains(names[i]) ? i : 0]); };
    // A multiprocessor's own limit on bytes grows with its cells as its instructions do, so one factor serves both.
    const auto [core, moving] =
        shared_maximum(shallow(0) * logic, shallow(1) * memory_factor_ * shared_seconds(work), c_.sharpness);
    // Each pass starts and ends with threads that run alone, with only a few instructions under way at once.
    constexpr double kOverlapped = 4;
    const double thread_seconds =
        c_.step_latency_seconds + work.longest_rows * cell_gates * c_.gate_latency_seconds / kOverlapped;
    return {core, moving, shallow(2) * latency_factor_ * thread_seconds + c_.launch_seconds};
  }
  const double row_seconds =
      latency_factor_ * (work.tasks * c_.tile_seconds + work.rows * run_.planes * c_.row_seconds);
  const auto [computing, moving] = shared_maximum((logic + row_seconds) * host_slowdown(work.busy),
                                                  memory_factor_ * memory_seconds(work), c_.sharpness);
  return {computing, moving, c_.launch_seconds * std::log2(work.busy)};
}

Estimated DeviceEstimate::on_gpu(const PassWork& work, double logic_seconds, double latency_seconds) const {
  const auto [issuing, waiting] = shared_maximum(logic_seconds, latency_seconds, c_.latency_sharpness);
  const auto [core, moving] = shared_maximum(issuing + waiting, memory_factor_ * memory_seconds(work), c_.sharpness);
  const double scale = core / (issuing + waiting);
  return {scale * issuing, moving, scale * waiting + c_.launch_seconds};
}

double DeviceEstimate::turns(double threads) const {
  return std::max(threads * sharers_ / machine_.device.processors, 1.0);
}

double DeviceEstimate::host_slowdown(double threads) const {
  const double cores = machine_.device.processors;
  const double busy = threads * sharers_;
  const double crowd = (std::min(busy, cores) - 1) / std::max(cores - 1, 1.0);
  return (1 + c_.crowding * (threads > 1 ? c_.thread_crowding : 1) * std::pow(crowd, c_.crowding_power)) *
         turns(threads);
}

Estimated DeviceEstimate::host_pass(const PassWork& work) const {
  const double word_gates = gates_ + run_.cost.rule.shift_pairs * c_.shift_gates / run_.config.words_per_thread +
                            run_.planes * work.masked_share * c_.edge_gates;
  const double load_gates = c_.load_gates + c_.dealing_gates * std::log2(run_.config.words_per_thread);
  const double gates = work.words * (run_.cost.stream ? step_gates(*run_.cost.stream, c_, run_.device)
                                                      : work.generations * word_gates + run_.planes * load_gates);
  const double narrowing =
      run_.config.vector_bits > 0 ? 1.0 * machine_.device.vector_bits / run_.config.vector_bits : 1;
  const double logic = rule_factor_ * narrowing * gates / c_.gates_per_second + work.tasks * c_.tile_seconds +
                       work.rows * (run_.planes * c_.row_seconds + work.generations * c_.generation_seconds);

  const auto [computing, moving] =
      shared_maximum(logic * host_slowdown(work.busy), memory_factor_ * memory_seconds(work), c_.sharpness);
  return {computing, moving, c_.launch_seconds * std::log2(work.busy)};
}

double DeviceEstimate::copies(const CopyWork& work, double block_bytes) const {
  const double run_words = run_.cost.stream ? 1 : run_.config.words_per_thread;
  const double run_seconds = work.whole_runs * c_.whole_run_seconds +
                             work.partial_runs * (c_.partial_run_seconds + run_words * c_.partial_word_seconds);
  const double miss = shared_miss(block_bytes);
  const double far_seconds =
      miss * (work.scattered_rows * c_.scattered_row_seconds + work.partial_runs * c_.partial_miss_seconds);
  const double processors = run_.device.processors;
  if (machine_.is_gpu()) {
    const double own_seconds = (run_seconds + miss * work.scattered_rows * c_.scattered_run_seconds) / processors;
    const double shared_seconds = sharers_ * (miss * work.bytes / c_.memory_bytes_per_second + far_seconds);
    return c_.copy_seconds + (work.partial_runs > 0 ? c_.partial_copy_seconds : 0) +
           soft_max({own_seconds, shared_seconds}, c_.sharpness);
  }
  // With several threads, the cells were last touched by another core.
  const double near_miss = processors > 1 ? 1 : core_miss(block_bytes);
  return (work.copies * c_.copy_seconds + run_seconds + work.rows * c_.row_seconds) * turns(1) +
         work.forks * c_.launch_seconds * std::log2(processors) +
         near_miss * (work.bytes / c_.cache_bytes_per_second + work.scattered_rows * c_.scattered_run_seconds) +
         far_seconds;
}

}  // namespace halocell::model
