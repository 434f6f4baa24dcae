#include "tests/jobs/job_test.hpp"

#include "device/host/host_device.hpp"
#include "model/machine_json.hpp"

namespace halocell::test {

JobTest::JobTest() {
  model::Machine machine{.name = "nominal", .device = describe_host(DeviceKind::kCpu, 1), .memory_bytes = 2e9};
  for (const model::ConstantName& constant : model::constant_names())
    machine.constants.*constant.member = constant.nominal(DeviceKind::kCpu);
  write("cpu.json", model::to_json(machine));
}

nlohmann::json JobTest::local_checksum(const std::string& flags) const {
  return halocell("run --backend cpu --threads 1 --json " + flags).json()["checksum"];
}

}  // namespace halocell::test
