// What a public Simulation holds.
#pragma once

#include "device/gpus.hpp"
#include "simulation/api/added_observer.hpp"
#include "simulation/api/run.hpp"
#include "simulation/outputs/outputs.hpp"

namespace halocell::api {

struct Simulation::State final : Reporter {
  Simulation* owner = nullptr;
  Context context;
  Reporter& listener;
  bool is_heard;
  std::vector<std::string> warnings;
  std::optional<simulation::Run> run;
  /// Those of the run that have not been removed.
  std::vector<AddedObserver*> observers;
  bool failed_alone = false;

  explicit State(const Context& given)
      : context(given), listener(or_silence(given.reporter)), is_heard(given.reporter != nullptr) {
    context.reporter = this;
  }

  void note(const std::string& text) override { listener.note(text); }
  void progress(Index done, Index total) override {
    in_users_code([&] { listener.progress(done, total); });
  }
  bool wants_interrupt() override { return listener.wants_interrupt(); }
  void warning(const std::string& text) override { listener.warning(warnings.emplace_back(text)); }

  const comm::World& world() const { return context.communicator.ranks().world; }

  template <class Work>
  auto guarded(const Work& work) {
    const GpuGuard guard;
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

  void start(const RunSpec& spec, const Steering& steering) {
    guarded([&] {
      if (spec.layout.stall_seconds) world().set_stall_deadline(*spec.layout.stall_seconds);
      auto [setup, options] = prepare(spec, steering, context);
      options.may_be_interrupted = world().any(is_heard);
      options.may_be_saved = true;
      run.emplace(simulation::checked_setup(setup, options, world()), options, world(), *this);
    });
  }

  void require_replica(Index replica) {
    const Index count = run->record().problem.replica_count();
    if (replica < 0 || replica >= count)
      require(false, fmt::format("there is no replica {}: the run has {}, numbered from 0", replica, count));
  }

  /// For a call that changes how the run goes on. With `or_observed` it may come from an observer.
  void require_unfinished(bool or_observed) const {
    using enum simulation::Run::Stage;
    require(run->stage() != kFinished, "the simulation has finished");
    require(run->stage() != kBroken, "the simulation cannot go on after its error");
    require(run->stage() != kAdvancing || or_observed,
            "a simulation cannot advance, finish or take an observer from within an observer");
  }

  /// Of the grid, or of an unbounded pattern's live cells.
  Point size() {
    const std::optional<LiveBox> live = run->engine().live_box();
    return live ? live->box.size() : run->setup().problem.size;
  }
};

}  // namespace halocell::api
