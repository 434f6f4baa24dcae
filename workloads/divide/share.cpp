#include "workloads/divide/share.hpp"

#include <cstring>

namespace halocell::workloads::division {

Share::Share(Device& device, const Part& part, const Numbers& dividends, std::span<const std::uint64_t> divisors)
    : device_(device),
      part_(part),
      constant_(divisors.front()),
      dividends_(device.allocate(part.problem.bytes())),
      quotients_(device.allocate(part.problem.bytes())),
      remainders_(device.allocate(part.problem.count * part.problem.word_bytes)),
      stream_(device.make_stream(Device::Priority::kNormal)) {
  const Problem& problem = part.problem;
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
  const std::vector<std::string> entries =
      cut.has_pieces ? std::vector<std::string>{"weigh_divisors", "reduce_pieces", "divide_pieces"}
                     : std::vector<std::string>{"divide_rows"};
  kernels_ = TeamKernels(device_, {cache.binaries({program_of(problem, cut, device)}, device).front(), entries},
                         kDivisionTeams);
  if (!cut.has_pieces) return;
  with_word(problem.word_bytes, [&]<class Word>(Word) {
    links_.reserve((1 + problem.count * pieces()) * sizeof(scheme::Link<Word>));
    weights_.reserve((problem.is_varying ? problem.count : 1) * sizeof(scheme::Weights<Word>));
  });
}

template <class Word>
void Share::launch_rows() {
  constexpr Index kHostTeamWords = 1 << 14;
  const Problem& problem = part_.problem;
  const scheme::Form& form = cut_->form;
  const Index warp_rows = kWarpLanes / form.lanes;
  const scheme::RowsTask<Word> task{
      .dividends = values_in<Word>(dividends_),
      .quotients = values_in<Word>(quotients_),
      .remainders = values_in<Word>(remainders_),
      .count = problem.count,
      .words = static_cast<int>(problem.words),
      .form = form,
      .warps = ceil_div(problem.count, warp_rows),
      .team_warps = device_.description().kind == DeviceKind::kCuda
                        ? scheme::kTeamWarps
                        : static_cast<int>(ceil_div(kHostTeamWords, warp_rows * problem.words)),
      .divisors = values_in<Word>(divisors_),
      .constant = scheme::Divisor<Word>::of(static_cast<Word>(constant_), form.lanes, form.spacing())};
  kernels_.launch(*stream_, "divide_rows", task, ceil_div(task.warps, task.team_warps));
}

template <class Word>
void Share::launch_pieces(const std::string& entry, std::uint64_t incoming) {
  const Problem& problem = part_.problem;
  const scheme::Form& form = cut_->form;
  const Index teams = problem.count * pieces();
  // The tickets are counted in the room of one link.
  const scheme::PiecesTask<Word> task{
      .dividends = values_in<Word>(dividends_),
      .quotients = values_in<Word>(quotients_),
      .remainders = values_in<Word>(remainders_),
      .words = problem.words,
      .pieces = static_cast<kernel::u32>(pieces()),
      .form = form,
      .taken = reinterpret_cast<kernel::u32*>(links_.get()),
      .links = reinterpret_cast<scheme::Link<Word>*>(links_.get()) + 1,
      .incoming = static_cast<Word>(incoming),
      .weights = reinterpret_cast<scheme::Weights<Word>*>(weights_.get()),
      .weighed = problem.is_varying ? problem.count : 1,
      .divisors = values_in<Word>(divisors_),
      .constant = scheme::Divisor<Word>::of(static_cast<Word>(constant_), form.lanes, form.spacing())};
  stream_->zero(links_.get(), (1 + teams) * sizeof(scheme::Link<Word>));
  kernels_.launch(*stream_, "weigh_divisors", task, ceil_div(task.weighed, scheme::kTeamWarps));
  kernels_.launch(*stream_, entry, task, teams);
}

void Share::reduce() {
  with_word(part_.problem.word_bytes, [&]<class Word>(Word) { launch_pieces<Word>("reduce_pieces", 0); });
}

std::uint64_t Share::own_remainder() {
  std::uint64_t remainder = 0;
  read_remainders(0, std::as_writable_bytes(std::span(&remainder, 1)).first(part_.problem.word_bytes));
  return remainder;
}

void Share::divide(std::uint64_t incoming) {
  with_word(part_.problem.word_bytes, [&]<class Word>(Word) {
    cut_->has_pieces ? launch_pieces<Word>("divide_pieces", incoming) : launch_rows<Word>();
  });
}

}  // namespace halocell::workloads::division
