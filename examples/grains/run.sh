#!/bin/bash
# Grows grains in a cube between reflecting walls, and reports their sizes and the exponent of growth.
# Usage: run.sh FOLDER [SIDE [FLAG OF HALOCELL RUN...]]    STEPS and HALOCELL replace the sweeps and the program.
set -euo pipefail
here=$(dirname "$0")
PATH=$here/../../build:$PATH # A checkout's own program goes before an installed one.
halocell=${HALOCELL:-halocell}
folder=${1:?give a folder for the results}
side=${2:-512}
shift $(($# < 2 ? $# : 2))
if [[ ! $side =~ ^[1-9][0-9]{1,3}$ ]] || ((side < 32 || side > 1625)); then
  echo "run.sh: the side must be from 32 to 1625, where the 32-bit numbers of grains run out, not $side" >&2
  exit 2
fi
mkdir -p "$folder"

# A grain's width goes as the root of the time, so this ends with about as many grains at any size.
"$halocell" run --rule "$here/grains.hpp" --size "${side}x${side}x$side" --boundary reflect \
  --steps "${STEPS:-$((side * side / 80))}" --analyse-per-decade 8 --cluster-neighbours all \
  --cluster-stats "grain=$folder/growth.csv" --cluster-sizes "grain=$folder/sizes.csv" \
  --output "$folder/grains.png" --palette grains --record "$folder/record.json" "$@" >/dev/null
python3 "$here/report.py" "$folder"
