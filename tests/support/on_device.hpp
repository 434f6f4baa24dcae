// Fixtures for tests whose one body runs on the host and on a GPU.
#pragma once

#include <span>

#include "device/host/host_device.hpp"
#include "tests/support/expect.hpp"

namespace halocell::test {

/// An uneven number, and more than one however few cores there are.
inline constexpr int kTestThreads = 3;

class OnDevice : public ::testing::Test {
 protected:
  /// For SetUp(). Skips the test if it needs a GPU and there is none.
  void open(const DeviceDescription& description) {
    if (description.kind == DeviceKind::kCuda) {
      SKIP_WITHOUT_GPU();
      device_ = std::move(open_gpus({0}, {}).front());
    } else {
      device_ = open_host_device(description);
    }
    stream_ = device_->make_stream(Device::Priority::kNormal);
  }

  Device& device() const { return *device_; }
  Stream& stream() const { return *stream_; }

  template <class Value>
  Buffer upload(const std::vector<Value>& values) const {
    Buffer buffer = device_->allocate(std::span(values).size_bytes());
    stream_->copy(buffer.get(), values.data(), std::span(values).size_bytes());
    stream_->synchronize();
    return buffer;
  }

  template <class Value>
  std::vector<Value> download(const Buffer& buffer, std::size_t count) const {
    std::vector<Value> values(count);
    stream_->copy(values.data(), buffer.get(), count * sizeof(Value));
    stream_->synchronize();
    return values;
  }

 private:
  std::unique_ptr<Device> device_;
  std::unique_ptr<Stream> stream_;
};

/// Instantiate it with the prefix Cpu for DeviceKind::kCpu, and with Gpu for DeviceKind::kCuda.
class OnEachKind : public OnDevice, public ::testing::WithParamInterface<DeviceKind> {
 protected:
  void SetUp() override { open(describe_host(GetParam(), kTestThreads)); }
};

}  // namespace halocell::test
