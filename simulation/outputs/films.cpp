#include "simulation/outputs/films.hpp"

#include "base/error.hpp"
#include "plan/density.hpp"
#include "simulation/outputs/formats.hpp"
#include "simulation/outputs/pictures.hpp"

namespace halocell::simulation {
namespace {

/// Of the picture of these cells.
Point pixels_along(const Box& cells, Index longest_side) {
  const Index scale = DensityMap::scale_for(cells, longest_side);
  return {ceil_div(cells.extent(kX), scale), ceil_div(cells.extent(kY), scale), 1};
}

/// Sets a frame of an unbounded pattern into the box of all the frames. Where that has a coarser scale, empty space
/// gives way, so that a lone cell stays visible.
io::Picture painted_in_place(const io::ReelFrame& frame, const io::Painter& painter, const Box& whole,
                             Index longest_side) {
  io::Picture own = painter.paint(frame.cells);
  if (frame.box == whole) return own;
  const Index scale = DensityMap::scale_for(whole, longest_side);
  const Index own_scale = DensityMap::scale_for(frame.box, longest_side);
  const io::Picture around = painter.paint(frame.around);
  const Colour empty = around.bytes.empty() ? Colour{} : around.at(0);
  const Point size = pixels_along(whole, longest_side);
  io::Picture picture = io::Picture::filled(size[kX], size[kY], empty);
  for_each_point(Box::rectangle(0, 0, own.width, own.height), [&](const Point& pixel) {
    const Colour colour = own.at(pixel[kY] * own.width + pixel[kX]);
    const Point cell = frame.box.low - whole.low + pixel * own_scale;
    if (colour != empty) picture.set(cell[kY] / scale * picture.width + cell[kX] / scale, colour);
  });
  return picture;
}

}  // namespace

io::ReelFrame take_frame(const Outputs& request, engine::Engine& engine, Index step) {
  const Problem seen = scene_of(engine.plan().problem(), engine.live_box(), {}).problem;
  io::ReelFrame frame{step, pictured(request, seen).slice(0), take_sketch(request, engine)};
  if (!seen.plane || !request.window.empty()) return frame;
  frame.box = frame.box.shifted(seen.plane->corner).slice(0);
  // No signal reaches the grid's first cell.
  frame.around = take_sketch(request, Box::rectangle(0, 0, 1, 1), engine);
  return frame;
}

void Projector::survey(const io::ReelFrame& frame) {
  painter_.survey(frame.cells);
  if (is_film_) painter_.survey(frame.around);
  whole_ = whole_.hull(frame.box);
}

io::Picture Projector::mounted(const io::Picture& picture) const {
  return painter_.mounted(picture, enlargement(request_, std::max(picture.width, picture.height), is_film_));
}

io::Picture Projector::show(const io::ReelFrame& frame) const {
  return mounted(painted_in_place(frame, painter_, whole_, request_.picture_size));
}

io::Picture Projector::blank() const {
  const Point size = pixels_along(whole_, request_.picture_size);
  return mounted(io::Picture::filled(size[kX], size[kY], {}));
}

void write_film(const std::filesystem::path& path, const Outputs& request, const io::Look& look,
                const std::function<void(const FrameSink&)>& frames) {
  Projector projector(request, look, true);
  frames([&](const io::ReelFrame& frame) {
    if (frame.box.empty() ||
        pixels_along(frame.box, request.picture_size) != Point{frame.cells.width, frame.cells.height, 1})
      throw InputError("the frames that were kept for {} do not fit together", path.string());
    projector.survey(frame);
  });
  const io::Picture sized = projector.blank();
  const auto play = [&](const io::PictureSink& show) {
    frames([&](const io::ReelFrame& frame) { show(projector.show(frame)); });
  };
  format_of(path).write_film(path, {sized.width, sized.height, request.style.frame_rate, play});
}

}  // namespace halocell::simulation
