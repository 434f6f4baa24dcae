#include "engine/handover.hpp"

#include <deque>

#include "kernels/common/arguments.hpp"

namespace halocell::engine {

bool Move::suits_devices(const Plan& from, const Plan& to) const {
  const auto planes = [](const CellFormat& format) {
    return std::tie(format.planes, format.whole_words, format.byte_planes, format.half_planes);
  };
  return !convert && shift[kX] % kGrain == 0 && planes(from.format()) == planes(to.format());
}

Handover::Handover(Engine& from, const Plan& to, const Move& move, Place place)
    : move_(move),
      format_(place == Place::kDevices ? from.plan().format().plain() : from.plan().problem().format()),
      band_format_(move.convert ? CellFormat::of_words(words_before(to.fields()->fields())) : format_) {
  restless_ = from.restless();
  // An unbounded pattern's new grid may have more background, and its first cell tells whether that is quiet.
  const auto holds_first = [](const Box& box) { return box.contains(Box::of_size({1, 1, 1})); };
  if (restless_ && to.problem().plane && std::ranges::any_of(restless_->boxes, holds_first)) restless_.reset();
  const comm::World& world = from.world();
  const Partition& before = from.plan().partition();
  const Index count = std::ssize(from.blocks());
  const Index first = world.rank() * count;
  // Copies convert only between plain rows and interleaved ones.
  CellFormat kept = from.plan().format();
  if (kept.interleave != to.format().interleave) kept.interleave = 1;
  world.agree([&] {
    for (Index i = 0; place == Place::kDevices && i < count; ++i) {
      Parcel& parcel = parcels_.emplace_back(Parcel{move.share_of(to, first + i)});
      if (parcel.box.empty()) continue;
      parcel.patch = {parcel.box, kept};
      parcel.buffer = from.blocks()[i]->device().allocate(parcel.patch.bytes());
    }
  });

  Routes sends;
  Routes receives;
  for (Index target = 0; target < before.blocks(); ++target) {
    const Box share = move.share_of(to, target);
    const int taker = comm::rank_of(target, count);
    for (const Index source : share.empty() ? std::vector<Index>{} : before.blocks_meeting(share)) {
      const Box part = share.intersection(before.box(source));
      const int giver = comm::rank_of(source, count);
      const auto add = [&](Routes& routes, int peer, Index block) {
        for_each_band(part, band_format_, [&](const Box& band) { routes[peer].emplace_back(block - first, band); });
      };
      if (giver == world.rank() && taker == giver) take_within_rank(from, source - first, target - first, part);
      if (giver == world.rank() && taker != giver) add(sends, taker, source);
      if (taker == world.rank() && taker != giver) add(receives, giver, target);
    }
  }
  exchange(from, sends, receives);
  if (!move.convert) return;
  world.agree([&] {
    for (Tile& tile : tiles_) tile = move.convert(tile);
  });
}

void Handover::take_within_rank(Engine& from, std::size_t source, std::size_t target, const Box& part) {
  if (parcels_.empty())
    return for_each_band(part, band_format_, [&](const Box& band) { tiles_.push_back(read(from, source, band)); });
  Block& giver = *from.blocks()[source];
  Block& taker = *from.blocks()[target];
  const Parcel& parcel = parcels_[target];
  const kernel::View kept = kernels::view_of(parcel.patch, parcel.buffer.get());
  if (source == target) return giver.access().copy(giver.cells(), kept, part);
  Scratch here(giver.device());
  Scratch there(taker.device());
  for_each_band(part, band_format_, [&](const Box& band) {
    const Patch patch(band, parcel.patch.format());
    giver.access().copy(giver.cells(), kernels::view_of(patch, here.reserve(patch.bytes())), band);
    giver.stream().copy(there.reserve(patch.bytes()), here.get(), patch.bytes());
    giver.stream().synchronize();
    taker.access().copy(kernels::view_of(patch, there.get()), kept, band);
  });
}

// In each turn, one band goes to each peer and one comes from each.
void Handover::exchange(Engine& from, const Routes& sends, const Routes& receives) {
  const comm::World& world = from.world();
  for (std::size_t turn = 0;; ++turn) {
    std::deque<Tile> sent;
    std::deque<std::pair<std::size_t, Tile>> received;
    comm::Requests requests;
    for (const auto& [peer, bands] : receives) {
      if (turn >= bands.size()) continue;
      Tile& tile = received.emplace_back(bands[turn].first, Tile(bands[turn].second, format_)).second;
      requests.receive(world.communicator(), peer, comm::kTileTag, std::as_writable_bytes(tile.words()));
    }
    for (const auto& [peer, bands] : sends) {
      if (turn >= bands.size()) continue;
      const Tile& tile = sent.emplace_back(read(from, bands[turn].first, bands[turn].second));
      requests.send(world.communicator(), peer, comm::kTileTag, std::as_bytes(tile.words()));
    }
    if (sent.empty() && received.empty()) return;
    world.wait(requests, "cells that change their owner");
    for (auto& [block, tile] : received) keep(from, block, std::move(tile));
  }
}

Tile Handover::read(Engine& from, std::size_t block, const Box& band) const {
  Block& owner = *from.blocks()[block];
  return parcels_.empty() ? from.read(block, band) : owner.access().read(owner.cells(), band);
}

void Handover::keep(Engine& from, std::size_t block, Tile tile) {
  if (parcels_.empty()) return tiles_.push_back(std::move(tile));
  const Parcel& parcel = parcels_[block];
  from.blocks()[block]->access().write(kernels::view_of(parcel.patch, parcel.buffer.get()), tile.box(), tile);
}

void Handover::tell_what_is_restless(Engine& to) const {
  if (!restless_) return;
  Restless moved = *restless_;
  for (Box& box : moved.boxes) box = box.shifted(move_.shift);
  to.assume(moved);
}

void Handover::give(Engine& to) const {
  for (const Tile& tile : tiles_) move_.shift == Point{} ? to.write(tile) : to.write(tile.shifted(move_.shift));
  for (std::size_t i = 0; i < parcels_.size(); ++i) {
    const Parcel& parcel = parcels_[i];
    if (parcel.box.empty()) continue;
    const Box box = parcel.box.shifted(move_.shift);
    Block& block = *to.blocks()[i];
    block.access().copy(kernels::view_of({box, parcel.patch.format()}, parcel.buffer.get()), block.cells(), box);
  }
  to.note_written(move_.box.shifted(move_.shift).intersection(to.plan().problem().grid()));
}

}  // namespace halocell::engine
