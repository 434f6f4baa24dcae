#include "engine/schedule_ring.hpp"

namespace halocell::engine {

ScheduleRing::ScheduleRing(const Plan& plan, const kernels::Stepper& stepper, Device& device, Stream& stream)
    : problem_(plan.problem()), stepper_(stepper), stream_(stream) {
  constexpr Index kMaxRows = 1024;
  constexpr Index kMaxWords = Index{1} << 20;
  const std::vector<Word> row = stepper.parameter_words(problem_.replicas_at(0));
  row_words_ = std::ssize(row);
  rows_ = std::max(std::min(kMaxRows, kMaxWords / row_words_), plan.halo_depth());
  ring_ = device.allocate(rows_ * row_words_ * kWordBytes);
  // A rehearsal steps with these.
  std::vector<Word> words;
  for (Index i = 0; i < rows_; ++i) kernels::append_words(row, words);
  upload(0, words);
}

void ScheduleRing::upload(Index first_row, std::span<const Word> words) {
  if (!words.empty()) stream_.copy(ring_.get() + first_row * row_words_ * kWordBytes, words.data(), words.size_bytes());
  stream_.synchronize();
}

void ScheduleRing::fill(Index first, Index count) {
  constexpr Index kMinRows = 64;  // A run that measures often asks for few at a time.
  first_ = first;
  end_ = first + std::min(std::max(count, kMinRows), rows_);
  std::vector<Word> words;
  std::vector<Word> row;
  for (Index generation = first_; generation < end_; ++generation) {
    if (row.empty() || problem_.scheduled(generation) != problem_.scheduled(generation - 1))
      row = stepper_.parameter_words(problem_.replicas_at(generation));
    kernels::append_words(row, words);
  }
  const Index to_the_end = std::min(end_ - first_, rows_ - first_ % rows_) * row_words_;
  upload(first_ % rows_, std::span(words).first(to_the_end));
  upload(0, std::span(words).subspan(to_the_end));
}

kernel::ScheduleTask ScheduleRing::task(const kernel::u64* generation) const {
  return {reinterpret_cast<const Word*>(ring_.get()), rows_, row_words_, generation,
          reinterpret_cast<Word*>(stepper_.parameter_table())};
}

}  // namespace halocell::engine
