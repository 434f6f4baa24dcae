#!/bin/bash
# Finds the Ising model's critical temperature, 2.269, where the Binder cumulants of three sizes cross.
# Usage: run.sh FOLDER [FLAG OF HALOCELL RUN...]    SIDES and HALOCELL replace the sizes and the program.
set -euo pipefail
here=$(dirname "$0")
PATH=$here/../../build:$PATH # A checkout's own program goes before an installed one.
halocell=${HALOCELL:-halocell}
folder=${1:?give a folder for the results}
shift
mkdir -p "$folder"

records=()
for side in ${SIDES:-16 32 64}; do
  "$halocell" run --config "$here/ising.conf" --size "${side}x$side" --record "$folder/$side.json" "$@" >/dev/null
  records+=(--record "$folder/$side.json")
done
"$halocell" gather "${records[@]}" --csv "$folder/results.csv"
awk -f "$here/crossing.awk" "$folder/results.csv"
