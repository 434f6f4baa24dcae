#!/bin/bash
# Finds the three-state Potts model's critical temperature, 0.99497, where the Binder cumulants of several sizes cross.
# Usage: run.sh [--small] FOLDER [FLAG OF HALOCELL RUN...]    SIDES, SEEDS and HALOCELL replace the defaults.
set -euo pipefail
here=$(dirname "$0")
PATH=$here/../../build:$PATH # A checkout's own program goes before an installed one.
halocell=${HALOCELL:-halocell}
sides="64 96 128" seeds=64 temperatures=0.992..0.998:0.001
if [[ ${1:-} == --small ]]; then
  sides="8 16" seeds=12 temperatures=0.96..1.02:0.015
  shift
fi
folder=${1:?give a folder for the results}
shift
mkdir -p "$folder"

# The order parameter's autocorrelation time is about cells / 4 steps.
records=()
for side in ${SIDES:-$sides}; do
  cells=$((side * side))
  "$halocell" run --rule potts --param q=3 --size "${side}x$side" \
    --replicas "param.temperature=$temperatures" --replicas "seed=1..${SEEDS:-$seeds}" \
    --steps $((20 * cells)) --burn-in $((3 * cells)) --stats-every $(((cells + 31) / 32)) \
    --record "$folder/$side.json" "$@" >/dev/null
  records+=(--record "$folder/$side.json")
done
"$halocell" gather "${records[@]}" --csv "$folder/replicas.csv" \
  --means-of binder --means-table "$folder/binder.csv" --means-plot "$folder/binder.svg"

if grep -q -e 'too short' -e 'still drifting' "$folder/binder.csv"; then
  echo "Some cumulants have no error, and $folder/binder.csv says why." >&2
fi
awk -v order=order -v points=7 -f "$here/../binder/crossing.awk" "$folder/replicas.csv"
echo "The exact value is 1 / ln(1 + sqrt 3) = 0.99497."
