// The search, on a kernel that is no automaton.
#include "tune/search.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

namespace halocell::test {
namespace {

/// Configs are whole numbers, and their neighbours the next two.
class Hill final : public tune::Search<int> {
 public:
  explicit Hill(std::function<double(int config, int timings)> rates) : rates_(std::move(rates)) {}

  int winner(double seconds = 1e9) {
    Reporter silent;
    return climb(0, seconds, silent);
  }

 private:
  std::vector<int> untried_neighbours(const int& config) override {
    std::vector near{config - 1, config + 1};
    std::erase_if(near, [&](int each) { return timings_.contains(each); });
    return near;
  }
  void compile(const int& /*config*/) const override {}
  double rate(const int& config) override { return rates_(config, timings_[config]++); }

  std::function<double(int, int)> rates_;
  std::map<int, int> timings_;
};

TEST(Search, ClimbsToTheTopWhileThereIsTime) {
  const auto peak_at_three = [](int config, int /*timings*/) { return 10.0 - std::abs(config - 3); };
  EXPECT_EQ(Hill(peak_at_three).winner(), 3);
  EXPECT_EQ(Hill(peak_at_three).winner(0), 0);
}

TEST(Search, StaysForAGainThatIsSlightOrLucky) {
  EXPECT_EQ(Hill([](int config, int /*timings*/) { return 100.0 + config; }).winner(), 0);
  EXPECT_EQ(Hill([](int config, int timings) { return config == 1 && timings == 0 ? 2.0 : 1.0; }).winner(), 0);
}

}  // namespace

}  // namespace halocell::test
