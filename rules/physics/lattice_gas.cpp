#include "rules/physics/lattice_gas.hpp"

#include <numbers>

#include "compiler/ir/chance.hpp"
#include "compiler/ir/lowering.hpp"
#include "compiler/ir/observable.hpp"

namespace halocell::rules {
namespace {

constexpr std::array<Offset, 4> kSquareMoves{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
constexpr std::array<Offset, 6> kHexagonalMoves{{{1, 0}, {0, -1}, {-1, -1}, {-1, 0}, {0, 1}, {1, 1}}};

constexpr std::uint8_t kAllEqual = 0x81;

/// A particle in direction k adds `weights[k]` units. They are summed as integers, so that what is conserved is exact.
Observable particle_sum(std::string name, const std::vector<int>& weights, double unit = 1) {
  return {std::move(name), [weights, unit](const Histogram& histogram) {
            std::int64_t sum = 0;
            for (std::size_t state = 1; state < histogram.states.size(); ++state) {
              for (std::size_t k = 0; k < weights.size(); ++k) {
                if ((state >> k & 1) != 0) sum += weights[k] * histogram.states[state];
              }
            }
            return static_cast<double>(sum) * unit;
          }};
}

}  // namespace

State LatticeGas::arrivals(const Neighbourhood& cells) const {
  int particles = 0;
  for (int k = 0; k < soup_planes(); ++k) particles |= cells(-moves()[k].x, -moves()[k].y) & 1 << k;
  return static_cast<State>(particles);
}

std::span<const Offset> Hpp::moves() const { return kSquareMoves; }

std::vector<Observable> Hpp::observables() const {
  return {particle_sum("mass", {1, 1, 1, 1}), particle_sum("momentum_x", {1, 0, -1, 0}),
          particle_sum("momentum_y", {0, 1, 0, -1})};
}

State Hpp::next(const Neighbourhood& cells) const {
  const State particles = arrivals(cells);
  return particles == 0b0101 || particles == 0b1010 ? particles ^ 0b1111 : particles;
}

Lowering Hpp::lower() const {
  using enum StencilCircuit::Column;
  using enum StencilCircuit::Row;
  constexpr std::uint8_t kSecondUnlikeBothOthers = 0x24;
  constexpr std::uint8_t kFirstAndOthersEqual = 0x90;
  constexpr std::uint8_t kFirstXorSecond = 0x3C;
  StencilCircuit circuit{.row = {12, {}, {kWest, 3 + kCentre, 6 + kEast, 9 + kCentre}}, .column = {12, {}, {}}};
  const std::array arriving{circuit.column_input(kMiddle, 0), circuit.column_input(kBelow, 1),
                            circuit.column_input(kMiddle, 2), circuit.column_input(kAbove, 3)};
  Circuit& column = circuit.column;
  const int crossed = column.add(kSecondUnlikeBothOthers, arriving[0], arriving[1], arriving[2]);
  const int collides = column.add(kFirstAndOthersEqual, crossed, arriving[1], arriving[3]);
  for (const int particle : arriving)
    column.outputs.push_back(column.add(kFirstXorSecond, particle, collides, collides));
  return {circuit};
}

std::span<const Offset> Fhp::moves() const { return kHexagonalMoves; }

std::vector<Observable> Fhp::observables() const {
  return {particle_sum("mass", {1, 1, 1, 1, 1, 1}), particle_sum("momentum_x", {2, 1, -1, -2, -1, 1}, 0.5),
          particle_sum("momentum_y", {0, 1, 1, 0, -1, -1}, std::numbers::sqrt3 / 2)};
}

State Fhp::next(const Neighbourhood& cells) const {
  const State particles = arrivals(cells);
  if (particles == 0b010101 || particles == 0b101010) return particles ^ 0b111111;
  if (particles != 0b001001 && particles != 0b010010 && particles != 0b100100) return particles;
  const int turn = cells.site().random({}) < threshold_of(0.5) ? 1 : 5;
  return static_cast<State>((particles << turn | particles >> (6 - turn)) & 0b111111);
}

Lowering Fhp::lower() const {
  RowBuilder builder;
  Signals in = builder.planes(6);
  for (std::size_t k = 0; k < in.size(); ++k) in[k] = in[k].at(kHexagonalMoves[(k + 3) % 6]);
  const Signal anticlockwise = builder.call(Routine::kChances, {}, 1).front();
  const Signal triple = gate(kAllEqual, in[0], in[2], in[4]) & gate(kAllEqual, in[1], in[3], in[5]) & (in[0] ^ in[1]);
  constexpr std::uint8_t kExactlyOne = 0x16;
  const Signal pair = gate(kExactlyOne, in[0], in[1], in[2]) & ~(in[0] ^ in[3]) & ~(in[1] ^ in[4]) & ~(in[2] ^ in[5]);
  Signals out;
  for (std::size_t k = 0; k < in.size(); ++k) {
    // In a pair, opposite particles are alike.
    const Signal turned = select(anticlockwise, in[(k + 2) % 3], in[(k + 1) % 3]);
    out.push_back(select(pair, turned, in[k]) ^ triple);
  }
  return {builder.finish(out, 0)};
}

}  // namespace halocell::rules
