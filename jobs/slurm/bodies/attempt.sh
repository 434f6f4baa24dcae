# shellcheck shell=bash disable=SC2154
# The run stops by itself, with a checkpoint, in good time before the job's end.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e)
[[ $end =~ ^[0-9]+$ ]] || end=$(($(date +%s) + limit_seconds))
# Slurm's SIGTERM only interrupts a wait, which leaves time to queue the next attempt.
trap : TERM

note() { echo "$(date +%FT%T%z) job $job $*" | tee -a attempts.log; }

# Takes the run in this folder on from its checkpoint. Gives 0 once it is finished, and 2 if no attempt can help.
attempt() {
  local generation status
  generation=$("$halocell" status --checkpoint "$checkpoint")
  if (($(tail -n "$patience" attempts.log | grep -c "starts at generation $generation\$") == patience)); then
    note "gave up: $patience attempts in a row made no progress"
    return 2
  fi
  note "starts at generation $generation" || return 2
  "${launch[@]}" "$halocell" run "$@" --checkpoint "$checkpoint" --resume --end-time "$end" --record attempt.json &
  wait $!
  status=$?
  ((status != 2)) || note "gave up: halocell refused the run"
  ((status == 0)) || return "$status"
  mv attempt.json record.json && note finished
}

# Ends this job so that another goes on, unless it was cancelled. Its arguments are for sbatch.
go_on_later() {
  if [[ $resume_by == requeue ]]; then
    case $(squeue --noheader --jobs="$job" --states=all --format='%T %r') in
      RUNNING* | *TimeLimit | '') scontrol requeue "$job" || sbatch "$@" ;;
      # Where preemption cancels, only its time tells it from scancel. Where it requeues, Slurm has done so already.
      COMPLETING*)
        [[ $(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --states=all --Format=PreemptTime) != [0-9]* ]] ||
          scontrol requeue "$job"
        ;;
    esac
  fi
  wait
  exit 75
}
