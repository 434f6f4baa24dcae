# shellcheck shell=bash disable=SC2154
# The run stops by itself, with a checkpoint, in good time before the job's end.
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e)
[[ $end =~ ^[0-9]+$ ]] || end=$(($(date +%s) + limit_seconds))
# Slurm's SIGTERM only interrupts a wait, which leaves time to queue the next attempt.
trap : TERM

# halocell names the nodes that it finds at fault in this file. The jobs that follow do without them.
export HALOCELL_SICK_NODES=$folder/sick-nodes-$job
rm -f "$HALOCELL_SICK_NODES"
unwanted_nodes() {
  { squeue --noheader --jobs="$job" --states=all --format=%x; cat "$HALOCELL_SICK_NODES"; } 2>/dev/null |
    grep -x '[][A-Za-z0-9_.,-]\+' | sort -u | paste -sd ,
}
queue_next() {
  local nodes
  nodes=$(unwanted_nodes)
  sbatch ${nodes:+"--exclude=$nodes"} "$@"
}

note() { echo "$(date +%FT%T%z) job $job $*" | tee -a attempts.log; }

# Takes the run in this folder on from its checkpoint. Gives 0 once it is finished, and 2 if no attempt can help.
attempt() {
  local generation status allowed=$patience
  # Attempts that cannot tell where they start may well be getting on.
  generation=$("$halocell" status --checkpoint "$checkpoint") || generation=unknown allowed=$((10 * patience))
  if (($(tail -n "$allowed" attempts.log | grep -c "starts at generation $generation\$") == allowed)); then
    note "gave up: $allowed attempts in a row made no progress"
    return 2
  fi
  note "starts at generation $generation" || return 2
  "${launch[@]}" "$halocell" "$command" "$@" --checkpoint "$checkpoint" --resume --end-time "$end" --record attempt.json &
  wait $!
  status=$?
  ((status != 2)) || note "gave up: halocell refused the run"
  ((status == 0)) || return "$status"
  mv attempt.json record.json && note finished
}

# Keeps the next attempt off the nodes that this one found at fault, if Slurm has enough others. A requeued job cannot be
# kept off a node, so that takes a new one. Its arguments are for sbatch.
avoid_sick_nodes() {
  local id
  [[ -s $HALOCELL_SICK_NODES ]] || return
  if [[ $resume_by == chain ]]; then
    queue_next --test-only "$@" || return
    for id in $(chain); do scontrol update JobId="$id" ExcNodeList="$(unwanted_nodes)"; done
  else
    queue_next "$@" || return
  fi
  # This line starts the count of attempts again, unless the fault seems to be on every node.
  (($(grep -c 'goes on without' attempts.log) >= 3 * patience)) || note "goes on without $(unwanted_nodes)"
}

# Ends this job so that another goes on, unless it was cancelled. Its arguments are for sbatch.
go_on_later() {
  if [[ $resume_by == requeue ]]; then
    case $(squeue --noheader --jobs="$job" --states=all --format='%T %r') in
      RUNNING* | *TimeLimit | '') avoid_sick_nodes "$@" || scontrol requeue "$job" || queue_next "$@" ;;
      # Where preemption cancels, only its time tells it from scancel. Where it requeues, Slurm has done so already.
      COMPLETING*)
        [[ $(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --states=all --Format=PreemptTime) != [0-9]* ]] ||
          scontrol requeue "$job"
        ;;
    esac
  else
    avoid_sick_nodes "$@"
  fi
  wait
  exit 75
}
