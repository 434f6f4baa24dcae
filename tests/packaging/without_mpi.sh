#!/usr/bin/env bash
# A build without MPI, CUDA and parallel HDF5 must do all that one process can, trade checkpoints with a full build,
# and refuse the rest before it writes a file.
#   without_mpi.sh PROGRAM FULL-PROGRAM
set -euo pipefail
lone=$(realpath "$1") full=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1

if ldd "$lone" | grep -E 'mpi|cuda|nvrtc'; then exit 1; fi
"$lone" info >said
grep -q '^mpi .*built without MPI' said
grep -q '^hdf5 .*serial' said

run=(run --quiet --backend cpu --rule ising --size 200x120 --soup 0.5)
"$full" "${run[@]}" --steps 30 --output wanted.npy >/dev/null
"$lone" "${run[@]}" --steps 10 --checkpoint run.h5 --split 2x2 --threads 2 --slices 4 >/dev/null
mpirun -n 2 "$full" "${run[@]}" --steps 20 --checkpoint run.h5 --resume --json | grep -q '"start_generation": 10'
mpirun -n 1 "$lone" "${run[@]}" --steps 30 --checkpoint run.h5 --resume --json --output got.npy | grep -q '"start_generation": 20'
cmp wanted.npy got.npy

job=(--machine h100-infiniband --job-dir job -- --size 4096x4096 --soup 0.5 --steps 100)
"$lone" predict --machine h100-infiniband --nodes 1,2 --size 4096x4096 --steps 100 >/dev/null

refused() {
  local code=0
  "$@" 2>said || code=$?
  if ((code != 2)) || ! grep -q 'built without MPI' said || [[ -e refused.npy || -e job ]]; then
    echo "$* gave $code:" && cat said && exit 1
  fi
}
run+=(--steps 1 --output refused.npy)
refused mpirun -n 2 "$lone" "${run[@]}"
refused env SLURM_STEP_NUM_TASKS=2 "$lone" "${run[@]}"
refused "$lone" "${run[@]}" --transport mpi
refused "$lone" submit --nodes 2 "${job[@]}"
echo "The build without MPI works."
