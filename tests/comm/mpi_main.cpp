// Runs every test on every rank. The first rank reports, and has the failures of all.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "comm/mpi_session.hpp"

namespace halocell::test {
namespace {

class FailureGatherer final : public ::testing::EmptyTestEventListener {
 public:
  explicit FailureGatherer(const halocell::comm::World& world) : world_(world) {}

  void OnTestEnd(const ::testing::TestInfo& test) override {
    std::string mine;
    for (int i = 0; i < test.result()->total_part_count(); ++i) {
      const ::testing::TestPartResult& part = test.result()->GetTestPartResult(i);
      const char* file = part.file_name() != nullptr ? part.file_name() : "unknown file";
      if (part.failed()) mine += fmt::format("{}:{}: {}\n", file, part.line_number(), part.message());
    }
    const std::vector<std::string> all = world_.all_gather(mine);
    for (int rank = 1; rank < world_.size() && world_.is_root(); ++rank) {
      if (!all[rank].empty()) ADD_FAILURE() << "on rank " << rank << ":\n" << all[rank];
    }
  }

 private:
  const halocell::comm::World& world_;
};

/// NCCL takes two ranks on one GPU only if they seem to be on two hosts, which then talk over the loopback.
void let_nccl_share_a_gpu(int rank) {
  ::setenv("NCCL_HOSTID", fmt::format("test-rank-{}", rank).c_str(), 1);
  ::setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  ::setenv("NCCL_IB_DISABLE", "1", 1);
}

}  // namespace
}  // namespace halocell::test

int main(int argc, char** argv) {
  const halocell::comm::MpiSession session(true);
  halocell::test::let_nccl_share_a_gpu(session.world().rank());
  ::testing::InitGoogleTest(&argc, argv);
  ::testing::TestEventListeners& listeners = ::testing::UnitTest::GetInstance()->listeners();
  if (!session.world().is_root()) {
    delete listeners.Release(listeners.default_result_printer());
    delete listeners.Release(listeners.default_xml_generator());
  }
  // The last listener is the first to hear of a test's end, so the printer sees what this one adds.
  listeners.Append(new halocell::test::FailureGatherer(session.world()));
  const int exit_code = RUN_ALL_TESTS();
  // CTest looks for these words. mpirun would take a special exit code for a failure.
  if (session.world().is_root() && exit_code == 0 && ::testing::UnitTest::GetInstance()->successful_test_count() == 0) {
    std::puts("Every test was skipped.");
  }
  return exit_code;
}
