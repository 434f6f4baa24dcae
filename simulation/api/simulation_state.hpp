// What a public Simulation holds.
#pragma once

#include <map>

#include "simulation/api/run.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::api {

struct Simulation::State final : Reporter {
  Simulation* owner = nullptr;
  Context context;
  Reporter& listener;
  std::vector<std::string> warnings;
  std::optional<simulation::Run> run;
  std::multimap<std::string, const Observer*> observers;
  /// Why it cannot advance or take an observer, if so.
  std::string_view obstacle;
  bool failed_alone = false;

  explicit State(const Context& given) : context(given), listener(or_silence(given.reporter)) {
    context.reporter = this;
  }

  void note(const std::string& text) override { listener.note(text); }
  void progress(Index done, Index total) override { listener.progress(done, total); }
  void warning(const std::string& text) override { listener.warning(warnings.emplace_back(text)); }

  const comm::World& world() const { return context.communicator.ranks().world; }

  template <class Work>
  auto guarded(const Work& work) {
    try {
      return translating_errors(world().size(), work);
    } catch (const Error& error) {
      failed_alone = failed_alone || !error.is_on_all_ranks();
      throw;
    } catch (...) {
      failed_alone = world().size() > 1;
      throw;
    }
  }

  /// For what every rank finds wrong.
  void require(bool holds, std::string_view fault) const {
    if (!holds) world().agree([&] { throw InputError("{}", fault); });
  }

  void start(const RunSpec& spec, bool plain) {
    guarded([&] {
      if (spec.layout.stall_seconds) world().set_stall_deadline(*spec.layout.stall_seconds);
      auto [setup, options] = prepare(spec, plain, context);
      options.may_be_saved = true;
      run.emplace(simulation::checked_setup(setup, options, world()), options, world(), *this);
    });
  }

  /// Does `work`, which calls observers. `after` is the obstacle that it leaves.
  void step(const std::function<void()>& work, std::string_view after) {
    guarded([&] {
      require(obstacle.empty(), obstacle);
      obstacle = "a simulation cannot advance, finish or take an observer from within an observer";
      try {
        work();
      } catch (...) {
        obstacle = "the simulation cannot go on after its error";
        throw;
      }
      obstacle = after;
    });
  }

  /// Of the grid, or of an unbounded pattern's live cells.
  Point size() {
    const std::optional<LiveBox> live = run->engine().live_box();
    return live ? live->box.size() : run->setup().problem.size;
  }

  void save(const std::filesystem::path& path) {
    const Outputs& own = run->outputs();
    const Outputs request{.files = {path}, .show = own.show, .colour_range = own.colour_range, .style = own.style};
    simulation::Setup setup = run->setup();
    if (run->outputs().checkpoint) setup.spared.push_back(run->outputs().checkpoint.path);
    simulation::check_outputs(request, setup, world());
    run->update_record();
    run->record().totals = run->engine().totals();
    run->record().live = run->engine().live_box();
    simulation::write_output(path, request, run->engine(), run->header());
  }
};

}  // namespace halocell::api
