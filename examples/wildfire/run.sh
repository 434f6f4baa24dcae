#!/bin/bash
# Maps the chance that each place burns within a day of a lightning storm, and films one of the fires. It needs NumPy.
# Usage: run.sh [--small] FOLDER [FLAG OF HALOCELL RUN...]    HALOCELL names the program.
set -euo pipefail
here=$(dirname "$0")
PATH=$here/../../build:$PATH # A checkout's own program goes before an installed one.
halocell=${HALOCELL:-halocell}
side=2048 replicas=1000 minutes=1440
if [[ ${1:-} == --small ]]; then
  side=192 replicas=12 minutes=180
  shift
fi
folder=${1:?give a folder for the results}
shift
mkdir -p "$folder"

python3 "$here/landscape.py" $side "$folder"
"$halocell" run --rule "$here/fire.hpp" --boundary dead --steps $minutes --replicas "seed=1..$replicas" \
  --layer "fuel=$folder/fuel.tif" --layer "elevation=$folder/elevation.tif" \
  --table "fuels=$here/fuels.csv" --schedule "$here/wind.csv" \
  --stop-when 'burning == 0' --stats-every 60 --stats "$folder/hours.csv" \
  --mean-map "burnt=$folder/burn-probability.tif" --mean-map "burnt=$folder/burn-probability.png" \
  --output "$folder/fire.gif" --frames-every $((minutes / 60)) --show-replica 0 --background elevation --picture-size 1024 \
  --record "$folder/record.json" "$@" >/dev/null
echo "The map is $folder/burn-probability.tif, and the film $folder/fire.gif."
