#include "jobs/local/runner.hpp"

#include <fmt/chrono.h>

#include <deque>
#include <list>
#include <thread>

#include "base/files.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "comm/mpi_session.hpp"
#include "io/checkpoint/checkpoint_file.hpp"
#include "jobs/local/child.hpp"
#include "simulation/checkpoint/stop_signals.hpp"

namespace halocell::jobs {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAttemptRecordName = "attempt.json";
constexpr const char* kSickName = "sick-nodes";
enum ExitCode { kDone = 0, kFailed = 1, kRefused = 2, kStoppedEarly = 75 };

/// The first line of the run's last message, if it had the chance to give one.
std::string cause_of(int exit_code, const fs::path& log) {
  if (exit_code > Child::kSignalled) return fmt::format("it was ended by signal {}", exit_code - Child::kSignalled);
  constexpr std::string_view kMessage = "\nhalocell: ";
  const std::string text = "\n" + read_file(log);
  const std::size_t last = text.rfind(kMessage);
  if (exit_code > kRefused || last == std::string::npos) return fmt::format("it exited with {}", exit_code);
  return split(text.substr(last + kMessage.size()), "\n").front();
}

class CaseRunner {
 public:
  CaseRunner(const LocalSweep& sweep, const JobContext& context, Reporter& reporter)
      : sweep_(sweep), context_(context), reporter_(reporter) {
    for (const OpenCase& each : sweep.open) waiting_.push_back(&each);
    for (const Slot& slot : sweep.slots) free_.push_back(&slot);
  }

  LocalOutcome run() {
    comm::forget_launcher();  // Or each case would take itself for a rank.
    const Index total = std::ssize(sweep_.open);
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
      heed_signal();
      for (auto each = running_.begin(); each != running_.end();)
        each = settle(*each) ? running_.erase(each) : std::next(each);
      for (; !is_stopping_ && !waiting_.empty() && !free_.empty(); waiting_.pop_front()) start(*waiting_.front());
      if (running_.empty()) break;
      reporter_.progress(ended_, total);
    }
    if (is_interrupted_) throw api::Interrupted("interrupted");
    reporter_.progress(total, total);
    LocalOutcome outcome{.stopped = ended_ < total};
    for (auto& [place, failure] : failed_) outcome.failed.push_back(std::move(failure));
    return outcome;
  }

 private:
  struct Attempt {
    const OpenCase* work;
    const Slot* slot;
    std::unique_ptr<Child> child;
    Stopwatch started = {};
  };

  fs::path folder_of(const OpenCase& work) const { return context_.folder.path() / work.within; }

  void note(const Attempt& attempt, const std::string& words) const {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    ::localtime_r(&now, &local);
    context_.folder.note(attempt.work->within, fmt::format("{:%FT%T%z} process {} on {} {}", local, attempt.child->id(),
                                                           attempt.slot->name, words));
  }

  void heed_signal() {
    if (is_stopping_) return;
    is_interrupted_ = reporter_.wants_interrupt();
    if (!is_interrupted_ && simulation::stop_signal() == 0) return;
    is_stopping_ = true;
    for (const Attempt& attempt : running_) attempt.child->ask_to_stop();
    if (!running_.empty()) reporter_.note("stopping " + counted(std::ssize(running_), "case") + " at a checkpoint");
  }

  void start(const OpenCase& work) {
    const fs::path folder = folder_of(work);
    if (fs::exists(folder / kRecordName)) {  // By a sweep that ended while this one was drafted.
      ++ended_;
      return;
    }
    const Slot& slot = *free_.front();
    free_.pop_front();
    Flags flags = flags_in(sweep_.submission.files.at(work.within / kFlagsName));
    for (const Flag& flag : slot.flags) {
      if (std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
    }
    flags.insert(flags.end(), {{"checkpoint", kCheckpointName}, {"resume"}, {"record", kAttemptRecordName}});
    std::vector<std::string> words = words_of(flags);
    words.insert(words.begin(), {context_.program, "run"});
    const Index generation = io::peek_checkpoint(folder / kCheckpointName).value_or(io::CheckpointHeader{}).generation;
    // Bound threads of all the cases would crowd onto the first cores.
    std::vector<std::string> variables{"OMP_PROC_BIND=false", std::string("HALOCELL_SICK_NODES=") + kSickName};
    running_.push_back({&work, &slot, std::make_unique<Child>(words, variables, folder / kLogName)});
    note(running_.back(), fmt::format("starts at generation {}", generation));
  }

  /// False while it runs.
  bool settle(Attempt& attempt) {
    const std::optional<int> code = attempt.child->exit_code();
    if (!code) return false;
    heed_signal();  // A terminal's reaches the cases too.
    const fs::path folder = folder_of(*attempt.work);
    const bool is_sick = fs::remove(folder / kSickName);
    if (*code == kFailed && is_sick && running_.size() + free_.size() > 1) {
      // Other programs may hold that GPU, which would then fail one case after another.
      const std::string cause = cause_of(*code, folder / kLogName);
      note(attempt, "gives way: " + cause);
      reporter_.warning(fmt::format("the sweep goes on without {}: {}", attempt.slot->name, cause));
      waiting_.push_front(attempt.work);
      return true;
    }
    free_.push_back(attempt.slot);
    if (*code == kDone) {
      finish(attempt, folder);
    } else if (*code == kStoppedEarly || (is_stopping_ && *code > Child::kSignalled)) {
      note(attempt, "stopped");
    } else {
      give_up(attempt, {attempt.work->label, folder / kLogName, cause_of(*code, folder / kLogName), *code == kRefused});
    }
    return true;
  }

  void finish(const Attempt& attempt, const fs::path& folder) {
    fs::rename(folder / kAttemptRecordName, folder / kRecordName);
    note(attempt, "finished");
    for (const char* ending : {"", ".previous", ".frames"}) fs::remove((folder / kCheckpointName).concat(ending));
    reporter_.note(fmt::format("{} of {}: {} took {} on {}", ++ended_, sweep_.open.size(), attempt.work->label,
                               format_seconds(attempt.started.seconds()), attempt.slot->name));
  }

  void give_up(const Attempt& attempt, const api::FailedCase& failure) {
    note(attempt, fmt::format("gave up: {}: {}", failure.label, failure.cause));
    reporter_.warning(
        fmt::format("{} of {}: {} failed: {}", ++ended_, sweep_.open.size(), failure.label, failure.cause));
    failed_.emplace(attempt.work->place, failure);
  }

  const LocalSweep& sweep_;
  const JobContext& context_;
  Reporter& reporter_;
  std::deque<const OpenCase*> waiting_;
  std::deque<const Slot*> free_;
  std::list<Attempt> running_;
  std::map<std::size_t, api::FailedCase> failed_;
  /// Those that have finished or failed.
  Index ended_ = 0;
  bool is_stopping_ = false;
  bool is_interrupted_ = false;
};

}  // namespace

LocalOutcome run_cases(const LocalSweep& sweep, const JobContext& context, Reporter& reporter) {
  return CaseRunner(sweep, context, reporter).run();
}

}  // namespace halocell::jobs
