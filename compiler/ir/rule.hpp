// What every rule offers: a name, its reference semantics, and a form that kernels can run.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/neighbourhood.hpp"

namespace halocell {

/// The bits that tell this many states, or other values, apart.
constexpr int planes_for(int states) { return static_cast<int>(std::bit_width(static_cast<unsigned>(states - 1))); }

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

struct Parameter {
  std::string name;
  double value = 0;

  friend bool operator==(const Parameter&, const Parameter&) = default;
};

using Parameters = std::vector<Parameter>;

struct Lowering;
struct Observable;

class Rule {
 public:
  virtual ~Rule() = default;

  /// The canonical spelling, which Golly reads too.
  virtual std::string name() const = 0;
  virtual int states() const = 0;
  virtual int dimensions() const = 0;
  /// How many cells a signal can travel in one generation.
  virtual int reach() const = 0;

  /// The text of the file that the rule came from. With the name and the parameters, it brings the rule back.
  virtual std::string_view source() const { return {}; }
  /// All of them, those left at their defaults too.
  virtual Parameters parameters() const { return {}; }
  /// One for each state, or none if the rule does not mind.
  virtual std::vector<Colour> colours() const { return {}; }

  /// The probabilities that a cell's random number is held against. None for a deterministic rule.
  virtual std::vector<double> chances() const { return {}; }
  virtual bool is_random() const { return !chances().empty(); }
  /// A side that wraps must be a multiple of this.
  virtual int period() const { return 1; }
  /// A soup draws each of this many planes, from the lowest.
  virtual int soup_planes() const { return 1; }
  /// What is measured of it. By default that is the density.
  virtual std::vector<Observable> observables() const;

  /// The rule's reference semantics. The reference device runs it, and circuits are verified against it.
  virtual State next(const Neighbourhood& cells) const = 0;
  /// The rule as kernels take it, held against its reference semantics. Callers want lowering().
  virtual Lowering lower() const = 0;

  /// The name, with any parameters: "ising (temperature=2.5)".
  std::string title() const;
  /// The title, with a digest of any source, since two files can have one name.
  std::string identity() const;
  /// Bits that a state is stored in.
  int planes() const;
  /// What lower() gave on the first call.
  const Lowering& lowering() const;

 private:
  struct Lowered {
    std::once_flag once;
    std::shared_ptr<const Lowering> lowering;
  };

  std::shared_ptr<Lowered> lowered_ = std::make_shared<Lowered>();
};

using RulePointer = std::shared_ptr<const Rule>;

}  // namespace halocell
