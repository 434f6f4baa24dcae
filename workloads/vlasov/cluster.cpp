#include "workloads/vlasov/cluster.hpp"

#include "comm/communicator.hpp"

namespace halocell::workloads::vlasov {

Cluster::Cluster(const Hardware& hardware, const Problem& problem, const Config& config, const KernelCache& cache)
    : world_(hardware.world),
      problem_(problem),
      device_(hardware.description()),
      devices_(hardware.placement.devices()),
      stages_(sum_stages(devices_)) {
  world_.agree([&] {
    shares_.reserve(hardware.devices.size());
    for (const auto& device : hardware.devices)
      shares_.emplace_back(*device, world_.rank() * std::ssize(hardware.devices) + std::ssize(shares_), devices_,
                           problem);
  });
  configure(config, cache);
  for (const SumStage& stage : stages_) {
    std::vector<comm::Endpoint> endpoints;
    endpoints.reserve(shares_.size());
    for (Share& share : shares_) endpoints.push_back(share.endpoint(stage));
    exchanges_.push_back(std::make_unique<comm::Exchange>(endpoints, hardware.connection, world_));
  }
}

void Cluster::configure(const Config& config, const KernelCache& cache) {
  world_.agree([&] {
    const std::vector<std::string> binaries = cache.binaries(programs_of(config, device_), device_);
    for (Share& share : shares_) share.configure(config, binaries);
  });
  steps_between_sorts_ = config.steps_between_sorts(problem_);
  steps_to_sort_ = 0;
}

void Cluster::load(const ParticleSource& source) {
  world_.without_deadline([&] {
    world_.agree([&] {
      for (Share& share : shares_) share.load(source);
    });
  });
  sort();
}

void Cluster::start() {
  for (Share& share : shares_) share.deposit();
  queue_fields();
  collect();
  world_.agree([&] {
    if (ending_ != scheme::kTrapped) return;
    throw InputError(
        "the particles start with a trapped surface: somewhere 2m/r reaches 1. Make them lighter or slower, or spread "
        "them out");
  });
}

void Cluster::resume(GridState state, History history) {
  history_ = std::move(history);
  // A run may be followed to a lower lapse than it first stopped at.
  if (state.status.ending != scheme::kTrapped)
    state.status.ending = history_.back().central_lapse < problem_.stop_lapse ? scheme::kLowLapse : scheme::kGoesOn;
  ending_ = static_cast<scheme::Ending>(state.status.ending);
  for (Share& share : shares_) share.restore(state);
}

void Cluster::advance(Index steps) {
  for (; steps > 0 && ending_ == scheme::kGoesOn; steps -= scheme::kReadingSlots) {
    for (Index step = 0; step < std::min<Index>(steps, scheme::kReadingSlots); ++step) {
      if (steps_to_sort_ == 0) queue_sort();
      --steps_to_sort_;
      for (Share& share : shares_) share.push_and_deposit();
      queue_fields();
    }
    collect();
  }
}

void Cluster::sort() {
  queue_sort();
  wait();
}

void Cluster::queue_sort() {
  for (Share& share : shares_) share.sort();
  steps_to_sort_ = steps_between_sorts_;
}

void Cluster::queue_fields() {
  for (std::size_t i = 0; i < stages_.size(); ++i) {
    exchanges_[i]->start();
    exchanges_[i]->finish();
    for (Share& share : shares_) share.merge(stages_[i]);
  }
  for (Share& share : shares_) share.solve_fields();
}

void Cluster::wait() {
  for (Share& share : shares_) {
    if (!exchanges_.empty()) exchanges_.back()->wait(share.mark());
    share.status();
  }
}

void Cluster::collect() {
  wait();
  const scheme::Status status = shares_.front().status();
  std::ranges::copy(shares_.front().readings(steps() + 1, status.step), std::back_inserter(history_));
  ending_ = static_cast<scheme::Ending>(status.ending);
  check_finite(ending_ != scheme::kBroken, steps() + 1);
}

void Cluster::check_finite(bool is_finite, Index step) const {
  if (is_finite) return;
  world_.agree([&] { throw InputError("a particle is no longer finite at step {}: take a smaller --dt", step); });
}

scheme::Totals Cluster::totals() {
  std::array<std::uint64_t, 3> sums{};
  for (Share& share : shares_) {
    const scheme::Totals own = share.totals();
    sums = {sums[0] + own.checksum, sums[1] + own.outside, sums[2] + own.not_finite};
  }
  world_.sum(sums);
  check_finite(sums[2] == 0, steps());
  return {sums[0], sums[1], 0};
}

void Cluster::gather(const std::function<void(std::span<const Particle>)>& take) {
  for (Share& share : shares_) share.unsort();
  steps_to_sort_ = 0;
  std::vector<Particle> piece;
  std::exception_ptr failure;  // The first rank still takes what the others send.
  const auto move_piece = [&](Index device, Index first) {
    const int owner = comm::rank_of(device, shares_.size());
    if (owner == world_.rank()) shares_[device % std::ssize(shares_)].read(first, piece);
    comm::Requests requests;
    if (owner != 0 && world_.is_root())
      requests.receive(world_.communicator(), owner, comm::kTileTag, std::as_writable_bytes(std::span(piece)));
    if (owner != 0 && owner == world_.rank())
      requests.send(world_.communicator(), 0, comm::kTileTag, std::as_bytes(std::span(piece)));
    if (owner != 0) world_.wait(requests, "particles");
    try {
      if (world_.is_root() && !failure) take(piece);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  };
  world_.without_deadline([&] {
    for (Index device = 0; device < devices_; ++device) {
      if (!world_.is_root() && comm::rank_of(device, shares_.size()) != world_.rank()) continue;
      const Index count = range_of(problem_.particles, device, devices_).count;
      for (Index first = 0; first < count; first += kPieceParticles) {
        piece.resize(std::min(kPieceParticles, count - first));
        move_piece(device, first);
      }
    }
  });
  world_.agree([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace halocell::workloads::vlasov
