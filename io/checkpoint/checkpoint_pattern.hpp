// A checkpoint as the input of another run.
#pragma once

#include "io/checkpoint/checkpoint_file.hpp"
#include "io/pattern.hpp"

namespace halocell::io {

/// It does not hold the cells against the checksum, which takes all of them: the caller does, with file().
class CheckpointPattern final : public Pattern {
 public:
  explicit CheckpointPattern(const std::filesystem::path& path);

  const CheckpointReader& file() const { return file_; }

  const PatternHeader& header() const override { return header_; }

  void read(const Rule& rule, const Point& offset, const Box& wanted, const TileSink& sink) const override;

 private:
  CheckpointReader file_;
  PatternHeader header_;
};

}  // namespace halocell::io
