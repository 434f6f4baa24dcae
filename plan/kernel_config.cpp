#include "plan/kernel_config.hpp"

#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace halocell {
namespace {

/// The two nearest values on each side.
void vary(const KernelConfig& config, int KernelConfig::*part, const std::vector<int>& values,
          std::vector<KernelConfig>& configs) {
  const Index below = std::ranges::lower_bound(values, config.*part) - values.begin();
  const Index above = std::ranges::upper_bound(values, config.*part) - values.begin();
  for (const Index place : {below - 1, above, below - 2, above + 1}) {
    if (place >= 0 && place < std::ssize(values)) configs.emplace_back(config).*part = values[place];
  }
}

}  // namespace

std::string format_config(const KernelConfig& config) {
  return fmt::format("{},{},{},{}{}", config.words_per_thread, config.fused_steps, config.unroll, config.block_size,
                     config.vector_bits > 0 ? fmt::format(",{}", config.vector_bits) : "");
}

KernelConfig parse_config(std::string_view text) {
  std::vector<int> numbers;
  for (const std::string& part : split(text, ",")) numbers.push_back(parse_number<int>(part).value_or(0));
  if (numbers.size() < 4 || numbers.size() > 5 || std::ranges::min(numbers) < 1 || std::ranges::max(numbers) > 4096) {
    throw InputError("the kernel config {} must be 4 whole numbers from 1 to 4096, or 5", in_quotes(text));
  }
  numbers.resize(5);
  return {numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]};
}

std::vector<KernelConfig> configs_around(const KernelConfig& config, DeviceKind kind) {
  const bool gpu = kind == DeviceKind::kCuda;
  std::vector<KernelConfig> configs;
  vary(config, &KernelConfig::fused_steps, {1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32}, configs);
  vary(config, &KernelConfig::words_per_thread, {1, 2, 3, 4, 6, 8}, configs);
  vary(config, &KernelConfig::unroll, gpu ? std::vector{1, 2, 3, 4, 6, 8} : std::vector{1, 2, 4, 8, 12, 16, 24, 32, 64},
       configs);
  vary(config, &KernelConfig::block_size,
       gpu ? std::vector{64, 128, 256} : std::vector{64, 96, 128, 192, 256, 384, 512, 1024, 2048, 4096}, configs);
  if (!gpu) vary(config, &KernelConfig::vector_bits, {0, 128, 256}, configs);
  // Words and generations compete for registers, and some kernels have several words only where they fuse.
  configs.push_back({2 * config.words_per_thread, config.fused_steps > 1 ? config.fused_steps / 2 : 2, config.unroll,
                     config.block_size});
  configs.push_back({config.words_per_thread / 2, 2 * config.fused_steps, config.unroll, config.block_size});
  return configs;
}

std::vector<int> pass_depths(const KernelConfig& config, DeviceKind kind) {
  std::vector<int> depths{config.fused_steps};
  while (depths.back() > 1) {
    const unsigned less = depths.back() - 1;
    depths.push_back(static_cast<int>(kind == DeviceKind::kCuda ? std::bit_floor(less) : less));
  }
  return depths;
}

void Tiling::cut_into_bands(Index rows, Index wanted_bands) {
  constexpr Index kMaxBandRows = Index{1} << 30;  // Kernels count a band's rows in an int.
  band_rows = std::min(ceil_div(rows, wanted_bands), kMaxBandRows);
  bands = ceil_div(rows, band_rows);
}

}  // namespace halocell
