#include "workloads/divide/share.hpp"

#include <cstring>

namespace halocell::workloads::division {
namespace {

template <class Word>
Word* words_in(const Buffer& buffer) {
  return reinterpret_cast<Word*>(buffer.get());
}

}  // namespace

Share::Share(Device& device, const Part& part, const Numbers& dividends, std::span<const std::uint64_t> divisors)
    : device_(device),
      part_(part),
      constant_(divisors.front()),
      dividends_(device.allocate(part.problem.bytes())),
      quotients_(device.allocate(part.problem.bytes())),
      remainders_(device.allocate(part.problem.count * part.problem.word_bytes)),
      stream_(device.make_stream(Device::Priority::kNormal)) {
  const Problem& problem = part.problem;
  // A host maps its pages at their first use, which is no part of dividing.
  stream_->zero(quotients_.get(), problem.bytes());
  stream_->zero(remainders_.get(), problem.count * problem.word_bytes);
  upload(dividends_, problem.bytes(),
         [&](Index first, std::span<std::byte> to) { dividends.read(part.first_word + first, to); });
  if (!problem.is_varying) return;
  divisors_ = device.allocate(problem.count * problem.word_bytes);
  upload(divisors_, problem.count * problem.word_bytes, [&](Index first, std::span<std::byte> to) {
    for (std::size_t at = 0; at < to.size(); at += problem.word_bytes)
      std::memcpy(&to[at], &divisors[part.first_number + first++], problem.word_bytes);
  });
}

void Share::upload(const Buffer& to, Index bytes, const std::function<void(Index, std::span<std::byte>)>& fill) {
  const Index at_once = std::min(bytes, Index{1} << 24);
  const Buffer staging = device_.allocate_staging(at_once);
  for (Index first = 0; first < bytes; first += at_once) {
    const std::span<std::byte> run(staging.get(), std::min(at_once, bytes - first));
    fill(first / part_.problem.word_bytes, run);
    stream_->copy(to.get() + first, run.data(), run.size());
    wait();
  }
}

void Share::download(const Buffer& from, Index first, std::span<std::byte> to) {
  stream_->copy(to.data(), from.get() + first, to.size());
  wait();
}

void Share::configure(const Cut& cut, const KernelCache& cache) {
  const Problem& problem = part_.problem;
  const DeviceDescription& device = device_.description();
  wait();
  cut_ = cut;
  kernels_ = TeamKernels(device_,
                         {cache.binaries({program_of(problem, cut.form, device)}, device).front(),
                          {"divide_rows", "reduce_rows", "scan_pieces"}},
                         kDivisionTeams);
  levels_.clear();
  if (!cut.has_pieces) return;
  Index entry_words = cut.row_words;
  for (Index entries = ceil_div(problem.words, cut.row_words) + 1; entries > 1;
       entries = ceil_div(entries, kWarpLanes)) {
    const Index bytes = problem.count * entries * problem.word_bytes;
    levels_.push_back(
        {entries, static_cast<std::uint64_t>(entry_words), device_.allocate(bytes), device_.allocate(bytes)});
    entry_words *= kWarpLanes;
  }
}

int Share::team_warps(Index warp_words) const {
  constexpr Index kHostTeamWords = 1 << 14;
  if (device_.description().kind == DeviceKind::kCuda) return kDivisionTeams.size / kWarpLanes;
  return static_cast<int>(ceil_div(kHostTeamWords, warp_words));
}

template <class Word>
void Share::launch_rows(bool divides) {
  const Problem& problem = part_.problem;
  const auto& [has_pieces, form, row_words] = *cut_;
  const Index array_words = has_pieces ? problem.words : problem.count * problem.words;
  const Index array_rows = ceil_div(array_words, row_words);
  const Index array_warps = ceil_div(array_rows * form.lanes, kWarpLanes);
  scheme::RowsTask<Word> task{
      .dividends = words_in<Word>(dividends_),
      .quotients = words_in<Word>(quotients_),
      .array_words = array_words,
      .row_words = row_words,
      .array_rows = array_rows,
      .array_warps = array_warps,
      .warps = array_warps * (has_pieces ? problem.count : 1),
      .team_warps = team_warps(kWarpLanes / form.lanes * row_words),
      .form = form,
      .has_pieces = has_pieces,
      .outgoing = words_in<Word>(remainders_),
      .divisors = words_in<Word>(divisors_),
      .constant = scheme::Divisor<Word>::of(static_cast<Word>(constant_), form.lanes,
                                            form.method == scheme::kTakahashi ? 1 : form.lane_words)};
  if (has_pieces) {
    const Level& pieces = levels_.front();
    task.incoming = divides ? words_in<Word>(pieces.above) : nullptr;
    task.outgoing = divides ? nullptr : words_in<Word>(pieces.remainders);
    task.entries = pieces.entries;
  }
  kernels_.launch(*stream_, divides ? "divide_rows" : "reduce_rows", task, ceil_div(task.warps, task.team_warps));
}

template <class Word>
void Share::launch_scan(std::size_t level, bool goes_down) {
  constexpr Index kWorthInWords = 256;
  const Level& here = levels_[level];
  const bool is_top = level + 1 == levels_.size();
  const Index number_warps = ceil_div(here.entries, kWarpLanes);
  const scheme::ScanTask<Word> task{
      .remainders = words_in<Word>(here.remainders),
      .entries = here.entries,
      .entry_words = here.entry_words,
      .number_warps = number_warps,
      .warps = number_warps * part_.problem.count,
      .team_warps = team_warps(kWorthInWords),
      .incoming = goes_down && !is_top ? words_in<Word>(levels_[level + 1].above) : nullptr,
      .outgoing = is_top      ? words_in<Word>(remainders_)
                  : goes_down ? nullptr
                              : words_in<Word>(levels_[level + 1].remainders),
      .above = goes_down ? words_in<Word>(here.above) : nullptr,
      .divisors = words_in<Word>(divisors_),
      .constant = static_cast<Word>(constant_)};
  kernels_.launch(*stream_, "scan_pieces", task, ceil_div(task.warps, task.team_warps));
}

void Share::scan_up(std::size_t levels) {
  for (std::size_t level = 0; level < levels; ++level)
    with_word(part_.problem.word_bytes, [&]<class Word>(Word) { launch_scan<Word>(level, false); });
}

void Share::reduce() {
  if (!levels_.empty()) with_word(part_.problem.word_bytes, [&]<class Word>(Word) { launch_rows<Word>(false); });
}

std::uint64_t Share::own_remainder() {
  continue_from(0);
  scan_up(levels_.size());
  std::uint64_t remainder = 0;
  read_remainders(0, std::as_writable_bytes(std::span(&remainder, 1)).first(part_.problem.word_bytes));
  return remainder;
}

void Share::continue_from(std::uint64_t remainder) {
  const Level& pieces = levels_.front();
  const int bytes = part_.problem.word_bytes;
  incoming_ = remainder;
  stream_->copy(pieces.remainders.get() + (pieces.entries - 1) * bytes, &incoming_, bytes);
}

void Share::divide() {
  if (!levels_.empty()) scan_up(levels_.size() - 1);
  with_word(part_.problem.word_bytes, [&]<class Word>(Word) {
    for (std::size_t level = levels_.size(); level-- > 0;) launch_scan<Word>(level, true);
    launch_rows<Word>(true);
  });
}

}  // namespace halocell::workloads::division
