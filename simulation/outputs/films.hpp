// Makes a film of a run's frames, with one scale of colours and one point of view.
#pragma once

#include "engine/engine.hpp"
#include "io/images/reel.hpp"
#include "simulation/outputs/shown.hpp"

namespace halocell::simulation {

/// Collective. Only the first rank is sure to get the cells.
io::ReelFrame take_frame(const Outputs& request, engine::Engine& engine, Index step);

/// Colours frames, and sets each into the box that holds them all.
class Projector {
 public:
  /// The request must outlive this. A film's frames are enlarged by default.
  Projector(const Outputs& request, const io::Look& look, bool is_film)
      : request_(request), painter_(look), is_film_(is_film) {}

  /// It must have seen every frame before it shows the first.
  void survey(const io::ReelFrame& frame);
  io::Picture show(const io::ReelFrame& frame) const;
  /// Of the same size as those.
  io::Picture blank() const;
  const Box& cells() const { return whole_; }
  const io::Painter& painter() const { return painter_; }

 private:
  io::Picture mounted(const io::Picture& picture) const;

  const Outputs& request_;
  io::Painter painter_;
  bool is_film_;
  Box whole_;
};

using FrameSink = std::function<void(const io::ReelFrame&)>;

/// For the first rank. `frames` gives them in order, as often as it is called. Throws InputError.
void write_film(const std::filesystem::path& path, const Outputs& request, const io::Look& look,
                const std::function<void(const FrameSink&)>& frames);

}  // namespace halocell::simulation
