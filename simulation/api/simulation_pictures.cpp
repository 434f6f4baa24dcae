// Implements the public pictures and films in memory.
#include "base/atomic_file.hpp"
#include "simulation/api/simulation_state.hpp"
#include "simulation/outputs/films.hpp"
#include "simulation/outputs/formats.hpp"

namespace halocell::api {
namespace {

/// Collective. Of replicas it shows the first by default.
Outputs checked_view(const View& view, simulation::Run& run) {
  Outputs request = checked_outputs(view, run.world());
  const halocell::Problem& problem = run.record().problem;
  if (problem.replicas && !request.style.replica) request.style.replica = 0;
  run.world().agree([&] { simulation::check_view(request, problem); });
  return request;
}

Picture projected(const io::ReelFrame& frame, const simulation::Projector& projector) {
  constexpr int kScaleColours = 256;
  const io::Picture drawn = projector.show(frame);
  const Box& cells = projector.cells();
  Picture picture{drawn.width,
                  drawn.height,
                  std::vector<std::uint8_t>(3 * drawn.pixels()),
                  {cells.low[kX], cells.low[kY], cells.extent(kX), cells.extent(kY)}};
  for (Index pixel = 0; pixel < drawn.pixels(); ++pixel) std::ranges::copy(drawn.at(pixel), &picture.rgb[3 * pixel]);
  if (!projector.painter().has_scale()) return picture;
  picture.range = {projector.painter().range().low, projector.painter().range().high};
  const io::Palette palette = projector.painter().palette();
  for (int i = 0; i < kScaleColours; ++i)
    std::ranges::copy(palette.colour_of(i, {0, kScaleColours - 1}), std::back_inserter(picture.scale));
  return picture;
}

Picture on_every_rank(const Picture& first, const comm::World& world) {
  const auto bytes = [&](const std::vector<std::uint8_t>& own) {
    const std::string all = world.broadcast({own.begin(), own.end()});
    return std::vector<std::uint8_t>(all.begin(), all.end());
  };
  return {world.broadcast_value(first.width), world.broadcast_value(first.height), bytes(first.rgb),
          world.broadcast_value(first.cells), world.broadcast_value(first.range),  bytes(first.scale)};
}

}  // namespace

Picture Simulation::picture(const View& view) {
  return state_->guarded([&] {
    simulation::Run& run = *state_->run;
    const Outputs request = checked_view(view, run);
    const io::ReelFrame frame = simulation::take_frame(request, run.engine(), run.step());
    Picture picture;
    run.world().on_root([&] {
      simulation::Projector projector(request, simulation::shown_by(request, *run.record().problem.rule).look, false);
      projector.survey(frame);
      picture = projected(frame, projector);
    });
    return on_every_rank(picture, run.world());
  });
}

struct Film::State {
  View view;
  Index frames = 0;
  /// These are settled by the first frame, on the first rank.
  Outputs request;
  io::Look look;
  std::optional<io::Reel> reel;
  std::optional<simulation::Projector> projector;

  void for_each(const simulation::FrameSink& visit) {
    if (!reel)
      throw InputError("{}", frames == 0 ? "the film has no frames" : "only the first rank has a film's frames");
    reel->for_each(visit);
  }
};

Film::Film(View view) : state_(std::make_unique<State>(State{std::move(view)})) {}
Film::Film(Film&& other) noexcept = default;
Film& Film::operator=(Film&& other) noexcept = default;
Film::~Film() = default;

void Film::add(Simulation& simulation) {
  simulation.state_->guarded([&] {
    simulation::Run& run = *simulation.state_->run;
    State& film = *state_;
    const Outputs request = checked_view(film.view, run);
    const io::ReelFrame frame = simulation::take_frame(request, run.engine(), film.frames);
    run.world().on_root([&] {
      if (!film.reel) {
        film.request = request;
        film.look = simulation::shown_by(request, *run.record().problem.rule).look;
        film.projector.emplace(film.request, film.look, true);
        film.reel = io::Reel::beside(std::filesystem::temp_directory_path() / "halocell-film");
      }
      film.reel->add(frame);
      film.projector->survey(frame);
    });
    ++film.frames;
  });
}

std::int64_t Film::frames() const { return state_->frames; }

Picture Film::frame(std::int64_t number) const {
  return translating_errors(1, [&] {
    if (number < 0 || number >= frames())
      throw InputError("there is no frame {}: the film has {}, numbered from 0", number, frames());
    Picture picture;
    state_->for_each([&](const io::ReelFrame& frame) {
      if (frame.step == number) picture = projected(frame, *state_->projector);
    });
    return picture;
  });
}

void Film::play(const std::function<void(const Picture&)>& show) const {
  translating_errors(1, [&] {
    state_->for_each([&](const io::ReelFrame& frame) {
      const Picture picture = projected(frame, *state_->projector);
      in_users_code([&] { show(picture); });
    });
  });
}

void Film::save(const std::filesystem::path& path) const {
  translating_errors(1, [&] {
    const simulation::OutputFormat& format = simulation::format_of(path);
    if (!format.is_film()) throw InputError("{} is not named as a film is, like .gif or .mp4", path.string());
    check_writable(path);
    format.check_film(path, state_->view.style.frame_rate);
    simulation::write_film(path, state_->request, state_->look, std::bind_front(&State::for_each, state_.get()));
  });
}

}  // namespace halocell::api
