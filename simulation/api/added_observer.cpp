#include "simulation/api/added_observer.hpp"

#include <nlohmann/json.hpp>

#include "device/gpus.hpp"
#include "simulation/api/translation.hpp"

namespace halocell::api {
namespace {

nlohmann::json states_by_name(const std::string& bytes) {
  nlohmann::json states = bytes.empty() ? nlohmann::json::object() : nlohmann::json::from_cbor(bytes, true, false);
  if (!states.is_object() || !std::ranges::all_of(states, &nlohmann::json::is_binary))
    throw InputError("the checkpoint's states of observers are damaged");
  return states;
}

}  // namespace

AddedObserver::AddedObserver(simulation::Run& run, std::shared_ptr<Observer> observer, const Trigger& trigger,
                             std::function<Simulation&()> simulation)
    : simulation::RunObserver(run, trigger),
      observer_(std::move(observer)),
      simulation_(std::move(simulation)),
      next_reading_(run.step() + 1) {}

void AddedObserver::resume(const io::CheckpointHeader& header) {
  nlohmann::json states;
  run_.world().agree([&] { states = states_by_name(header.kept.added); });
  in_users_code([&] {
    const auto found = states.find(observer_->name());
    observer_->restore(found != states.end() ? std::string(found->get_binary().begin(), found->get_binary().end())
                                             : "");
  });
  ask_if_ended();
}

Index AddedObserver::next_look(Index step) const { return trigger_.seconds() ? next_reading_ : trigger_.after(step); }

bool AddedObserver::is_due(Index step) {
  if (!trigger_.seconds()) return trigger_.has(step);
  if (step < next_reading_) return false;
  const double step_seconds = run_.world().max(std::exchange(since_reading_, {}).seconds()) / real(stretch_);
  const double left = *trigger_.seconds() - run_.world().max(since_look_.seconds());
  const double wanted = (left > 0 ? left : *trigger_.seconds()) / std::max(step_seconds, 1e-9);
  stretch_ = static_cast<Index>(std::clamp(std::ceil(wanted), 1.0, 2 * real(stretch_)));
  next_reading_ = step + stretch_;
  return left <= 0;
}

void AddedObserver::look(Index /*step*/) {
  run_.engine().put_back_held();
  const std::shared_ptr<Observer> held = observer_;  // It may remove itself.
  GpuGuard::hand_back();
  try {
    in_users_code([&] { held->observe(simulation_()); });
    if (observer_) ask_if_ended();
  } catch (const UsersException&) {
    // Other ranks may be anywhere in their own calls.
    if (run_.world().size() > 1) throw;
    run_.break_off(std::current_exception());
  }
  since_look_ = since_reading_ = {};
}

void AddedObserver::retire() {
  observer_.reset();
  trigger_ = Trigger::at_end();
  ended_ = false;
}

void AddedObserver::ask_if_ended() {
  ended_ = run_.world().any(in_users_code([&] { return observer_->ends_run(); }));
}

void AddedObserver::save(io::ObserverStates& states) {
  if (!observer_) return;
  const std::string name = in_users_code([&] { return observer_->name(); });
  if (name.empty()) return;
  const std::string state = run_.world().broadcast(in_users_code([&] { return observer_->state(); }));
  nlohmann::json all = states_by_name(std::exchange(states.added, {}));
  all[name] = nlohmann::json::binary({state.begin(), state.end()});
  nlohmann::json::to_cbor(all, states.added);
}

void AddedObserver::finish() {
  if (observer_ && !trigger_.seconds() && !trigger_.has(0) && !run_.record().stopped_by) look(run_.step());
}

}  // namespace halocell::api
