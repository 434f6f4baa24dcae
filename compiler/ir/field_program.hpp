// What a C++ rule's file declares. It is read from the text, so that planning and forecasting run none of its code.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/field.hpp"
#include "compiler/ir/weights.hpp"

namespace halocell {

/// Formulas take coordinates to fit an int. On a larger grid, a rule that uses them is not made into gates.
inline constexpr std::int64_t kLongestSideOfFormulas = (std::int64_t{1} << 30) - 1;

/// Starts a line of a rule's text that says where the next came from: a line's number, and then any header's name.
inline constexpr std::string_view kLineMark = "// halocell: line ";

inline constexpr std::size_t kMaxConvolutions = 32;

struct ValueRange {
  double low = 0;
  double high = 0;
};

struct FieldProgram {
  struct Parameter {
    std::string name;
    FieldType type;
    double default_value = 0;
    ValueRange range;
    std::string meaning;
  };

  struct Phase {
    std::string name;
    int radius = 0;
    Scheme scheme = {};
    int line = 0;
  };
  /// One launch of a generation: a phase, or one colour of it.
  struct Stage {
    int phase = 0;
    int colour = 0;
    int radius = 0;
  };
  /// A field's highest value that is a parameter's plus a number.
  struct Bound {
    std::size_t field = 0;
    std::size_t parameter = 0;
    std::int64_t added = 0;
  };
  struct NamedState {
    std::string name;
    int value = 0;
    std::optional<std::array<std::uint8_t, 3>> colour;
  };

  struct Observable {
    /// How the values of all the cells become one.
    enum Kind { kMean, kTotal, kMinimum, kMaximum };

    std::string name;
    Kind kind = kMean;
  };
  /// A quantity that is worked out from the means of observables.
  struct Derived {
    std::string name;
    std::string formula;
    int line = 0;
  };
  /// An array of constants, whose values a file can give.
  struct Table {
    std::string name;
    FieldType type;
    std::vector<std::int64_t> shape;
    /// The part of `text` that has its values, with their = sign. Empty if it has none.
    std::size_t first = 0;
    std::size_t end = 0;
  };
  /// A weighted sum of a field, or of one element of it, over the cells around each.
  struct Convolution {
    std::string name;
    std::size_t field = 0;
    int element = 0;
    int radius = 0;
    bool is_normalised = false;
    int line = 0;
    /// A bit for each that may use it.
    unsigned phases = 0;

    bool serves(std::size_t phase) const { return (phases >> phase & 1) != 0; }
  };

  /// In the rule's own file, unless it names a header.
  struct Place {
    std::string header;
    int line = 0;
  };

  /// With LF for line ends, no byte-order mark, and its headers in place of their #include.
  std::string text;
  /// The same lines as the interpreter gets them: without their #include, and with each draw's site.
  std::string plain_code;
  /// And as the compiler gets them, with guards.
  std::string code;

  int dimensions = 2;
  int radius = 1;
  Fields fields;
  /// Of each field's declaration.
  std::vector<int> field_lines;
  /// Values that each cell has, and never changes. None is an array or has a range.
  Fields layers;
  std::vector<Table> tables;
  std::vector<Convolution> convolutions;
  std::vector<Bound> bounds;
  std::vector<NamedState> named_states;
  std::vector<Parameter> parameters;
  std::vector<Phase> phases;
  std::vector<Observable> observables;
  std::vector<Derived> derived;
  bool has_start = false;
  bool has_from_state = false;
  bool has_picture = false;
  bool has_colour = false;
  /// The values at the two ends of its picture's colours, if it fixes them.
  std::optional<ValueRange> picture_range;

  bool draws_random_numbers = false;
  bool reads_replica = false;
  /// Outside its start it draws them, or reads the generation. Cells that come back are then no period.
  bool varies_in_time = false;
  /// Outside its start, or in it, it reads the cell's place or the grid's size, or draws random numbers.
  bool varies_in_space = false;
  bool starts_by_place = false;
  /// How many states, from 0 on, mean something to it. That also bounds a first field that takes the state.
  std::optional<int> states;
  /// In its phases: the model's first guess at their cost.
  int phase_tokens = 0;

  /// Given a value for each parameter, or nothing for one that stays open. Throws ir::Obstacle.
  ir::Formulas (*formulas_of)(const FieldProgram&, std::span<const std::optional<double>> parameters) = nullptr;
  /// The same, for the weights of each convolution.
  std::vector<Weights> (*weights_of)(const FieldProgram&, std::span<const std::optional<double>> parameters) = nullptr;

  /// Where a line of the text came from.
  Place place_of(int line) const;
  /// A double for a field of 64 bits, and else a float.
  FieldType sum_type(const Convolution& of) const { return {FieldType::kReal, 4 * fields[of.field].type.words()}; }
  std::vector<Stage> stages() const;
  /// How far a signal travels in a generation.
  int phase_reach() const;
  /// The same, but at least as far as an observable reads.
  int reach() const;
  /// What a picture can show: the observables, then the fields and the layers. After those comes its PICTURE, and then
  /// the red, green and blue of its COLOUR, from 0 to 1.
  std::vector<std::string> quantities() const;
};

/// The phases that one kernel runs, in a pass of this depth.
int fused_phases(const FieldProgram& program, int depth);
}  // namespace halocell
