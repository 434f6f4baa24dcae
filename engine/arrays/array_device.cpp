#include "engine/arrays/array_device.hpp"

#include "device/host/host_device.hpp"
#include "kernels/common/arguments.hpp"

namespace halocell::engine {
namespace {

struct NumberText {
  template <class Number>
  std::string as(const void* at) const {
    return fmt::format("{}", +kernel::number_from<Number>(at));
  }
};

char* place_of(const kernel::NumberArray& array, const Point& from_first) {
  return array.row(from_first[kZ], from_first[kY]) + from_first[kX] * array.strides.x;
}

/// Whether no value of a type of whole numbers can be beyond the limits.
bool always_fits(const kernel::NumberType& type, const kernel::NumberLimits& limits) {
  if (type.kind == 'b') return limits.allow(0) && limits.allow(1);
  const kernel::u64 ones = ~kernel::u64{0} >> (64 - 8 * type.bytes);
  if (type.kind == 'u') return limits.allow(0) && limits.allow(ones);
  return type.kind == 'i' && limits.allow(ones / 2) && limits.allow(-1 - static_cast<kernel::i64>(ones / 2));
}

}  // namespace

BoxValues BoxValues::within(const Box& other) const {
  BoxValues part = *this;
  part.box = box.intersection(other);
  if (!part.box.empty()) part.array.first = place_of(array, part.box.low - box.low);
  return part;
}

BoxValues BoxValues::dense_at(void* memory, kernel::NumberType type) const {
  const Index cell = Index{elements} * type.bytes;
  const Index row = cell * box.extent(kX);
  return {
      box, {static_cast<char*>(memory), type, {cell, row, row * box.extent(kY)}, type.bytes}, first_element, elements};
}

void in_bands(const BoxValues& values, const std::function<void(const BoxValues&)>& visit) {
  for_each_band(values.box, CellFormat::of_words(values.elements),
                [&](const Box& band) { visit(values.within(band)); });
}

ArrayDevice::ArrayDevice(std::unique_ptr<Device> device)
    : device_(std::move(device)),
      memory_id_(is_gpu() ? device_->memory_id() : ""),
      stream_(device_->make_stream(Device::Priority::kNormal)),
      runner_(*device_),
      converted_(*device_),
      staged_(*device_) {}

std::unique_ptr<ArrayDevice> ArrayDevice::host_beside(const Block& block) {
  const DeviceDescription& own = block.device().description();
  return std::make_unique<ArrayDevice>(open_host_device(own.kind == DeviceKind::kCuda ? DeviceDescription{} : own));
}

// A GPU's kernels are unloaded from the current context.
ArrayDevice::~ArrayDevice() {
  try {
    device_->make_current();
  } catch (const Failure&) {  // NOLINT(bugprone-empty-catch): the driver has gone, and they have with it.
  }
}

bool ArrayDevice::shares_memory_with(const Block& block) const {
  if (block.device().description().kind != DeviceKind::kCuda) return !is_gpu();
  return is_gpu() && block.device().memory_id() == memory_id_;
}

void ArrayDevice::convert(const BoxValues& from, const kernel::NumberArray& to) {
  run(kernel::ConvertTask{from.array, to, kernels::triple_of(from.box.size()), from.elements});
}

std::optional<Misfit> ArrayDevice::find_misfit(const BoxValues& values, const kernel::NumberLimits& limits) {
  if (values.box.empty() || always_fits(values.array.type, limits)) return std::nullopt;
  const kernel::NumberArray& array = values.array;
  // What is repeated along an axis is looked at once.
  const kernel::Triple cells{array.strides.x == 0 ? 1 : values.box.extent(kX),
                             array.strides.y == 0 ? 1 : values.box.extent(kY),
                             array.strides.z == 0 ? 1 : values.box.extent(kZ)};
  kernel::CheckTask task{array, cells, values.elements, limits, nullptr};
  if (array.strides.x == array.element_stride * values.elements && array.strides.x != 0) {
    task.values.strides.x = array.element_stride;
    task.cells.x *= std::exchange(task.elements, 1);
  }
  kernel::u64 place = UINT64_MAX;
  task.first_misfit = reinterpret_cast<kernel::u64*>(room_to_convert(sizeof place));
  copy(task.first_misfit, &place, sizeof place);
  run(task);
  copy(&place, task.first_misfit, sizeof place);
  if (place == UINT64_MAX) return std::nullopt;

  const auto element = static_cast<int>(place % values.elements);
  const auto cell = static_cast<Index>(place / values.elements);
  const Point from_first{cell % cells.x, cell / cells.x % cells.y, cell / cells.x / cells.y};
  kernel::u64 bits = 0;
  copy(&bits, place_of(array, from_first) + element * array.element_stride, array.type.bytes);
  return Misfit{values.box.low + from_first, values.first_element + element,
                kernel::with_number(array.type, NumberText{}, &bits)};
}

void ArrayDevice::copy(void* to, const void* from, std::size_t bytes, const Block* block) {
  Stream& stream = block != nullptr && !is_gpu() ? block->stream() : *stream_;
  stream.copy(to, from, bytes);
  stream.synchronize();
}

}  // namespace halocell::engine
