// NumPy's .npy arrays, shaped (width), (height, width) or (depth, height, width).
#pragma once

#include "compiler/ir/field_rule.hpp"
#include "io/pattern.hpp"

namespace halocell::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

/// States: booleans, integers or whole floats, of either byte order, in C or Fortran order. Two states may
/// also be spins, -1 and +1. Without a rule, the array is for one of two dimensions.
std::unique_ptr<Pattern> open_npy(const std::filesystem::path& path, const Rule* rule = nullptr);

/// Nothing unless the file is an array that halocell wrote.
std::optional<Provenance> array_provenance(const std::filesystem::path& path);

/// A structured array gives the fields that it names. A plain one gives the first field, with a last axis more if that
/// is an array; but it gives states to a rule that has a FROM_STATE and more to its cells than the array holds.
std::unique_ptr<Pattern> open_field_npy(const std::filesystem::path& path, const FieldRule& rule);

/// What comes before the values of a plain array in C order.
std::string npy_header(const FieldType& type, const std::vector<Index>& shape);

/// Replicas come first, before the rule's own axes. States are uint8. One field is a plain array of its type, and
/// several are a structured one. The provenance is a comment in the header, which NumPy passes over.
void write_npy(const std::filesystem::path& path, const Problem& problem, Index generation, const Box& window,
               const TileSource& source);

}  // namespace halocell::io
