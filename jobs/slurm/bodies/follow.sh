# shellcheck shell=bash disable=SC2154
# A run that needed more time may have queued further jobs. Then this one comes back after those.
waiting=$(squeue --noheader --all --name="$runs" --states=PENDING,RUNNING --format=%F | sort -u | paste -sd :)
if [[ -n $waiting ]] && sbatch --dependency="afterany:$waiting" report.sbatch; then exit; fi
