# shellcheck shell=bash disable=SC2154
# Each line of tasks.txt names the cases of one array task. A case's folder has its flags, one on each line.
read -ra cases < <(sed -n "$((SLURM_ARRAY_TASK_ID + 1))p" "$folder/tasks.txt") || exit
this_task=(--array="$SLURM_ARRAY_TASK_ID" "$folder/job.sbatch")
next=
chain() { echo "${next%%;*}"; }
# In a chain, the next job is queued now: a lost node would give no later chance.
[[ $resume_by != chain ]] || next=$(queue_next --parsable --dependency="afterany:$job" "${this_task[@]}")

failures=0
for name in "${cases[@]}"; do
  cd "$folder/$name" || exit
  [[ ! -e record.json ]] || continue
  if tail -n 1 attempts.log | grep -q 'gave up'; then
    failures=$((failures + 1))
    continue
  fi
  echo "$name"
  mapfile -t flags <flags
  attempt "${flags[@]}"
  case $? in
    0) rm -f checkpoint.h5 checkpoint.h5.previous checkpoint.h5.frames ;;
    2) failures=$((failures + 1)) ;;
    *) go_on_later "${this_task[@]}" ;;
  esac
done
[[ -z $next ]] || scancel "$(chain)"
((failures == 0))
