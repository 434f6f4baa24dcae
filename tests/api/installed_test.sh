#!/usr/bin/env bash
# Installs a build, or unpacks its .deb, and moves it. From there the program must compile and run a rule, and an outside
# project must build against the library and get the program's cells.
#   installed_test.sh Folder|Package BUILD
set -euo pipefail
build=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if [[ $1 == Folder ]]; then
  cmake --install "$build" --prefix "$scratch/first" >/dev/null
else
  [[ -z ${CONDA_PREFIX:-} ]] && command -v dpkg-shlibdeps >/dev/null || exit 77
  cpack --config "$build/CPackConfig.cmake" -B "$scratch/package"
  dpkg-deb --field package/halocell_*.deb Depends | grep -E 'g\+\+.*libhdf5'
  dpkg-deb --extract package/halocell_*.deb root
  mv root/usr first
fi
mv first "moved here"
prefix="$scratch/moved here" examples="$scratch/moved here/share/doc/halocell/examples"
export PATH=$prefix/bin:$PATH HALOCELL_CACHE=$scratch/cache OMP_NUM_THREADS=1 CUDA_VISIBLE_DEVICES=
checksum() { halocell run --json --quiet "$@" | sed -n 's/.*"checksum": "\(.*\)".*/\1/p'; }

if readelf -d "$prefix/bin/halocell" "$prefix"/lib*/libhalocell.so | grep -F "$build"; then exit 1; fi
life=(--size 99x77 --soup 0.5 --steps 20)
own=$(checksum --rule "$examples/rules/life.hpp" "${life[@]}")
[[ $own == "$(checksum --rule "$examples/rules/life.hpp" "${life[@]}" --backend reference)" && -n $own ]]

# The examples' scripts find the installed program, and the manual's links to sources lead somewhere.
HALOCELL='' SIDES="4 8" "$examples/binder/run.sh" binder --steps 22000
(cd "$examples/../docs" && grep -ohP '\]\(\K\.\./[^)#]+' ./*.md | xargs ls -d >/dev/null)

cmake -S "$examples/library" -B outside "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
cmake --build outside
mpirun -n 3 outside/two_temperatures | tee said
for temperature in 2 3; do
  wanted=$(checksum --rule ising --param "temperature=$temperature" --size 256x256 --soup 1 --steps 1000)
  grep -q "^T = $temperature: .* checksum $wanted$" said
done
grep -q 'an estimated [1-9]' said

# shellcheck source=cli/completion.bash
. "$prefix/share/bash-completion/completions/halocell"
completes() {
  local wanted=$1
  COMP_WORDS=(halocell "${@:2}") COMP_CWORD=$(($# - 1))
  _halocell halocell "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  [[ ${COMPREPLY[*]} == "$wanted" ]] || { echo "'${*:2}' completes to '${COMPREPLY[*]}'" && false; }
}
completes "calibrate check" c
completes "--halo-depth" run --hal
completes "--soup --soup-box" submit --nodes 2 -- --so
completes "cuda cpu" run --backend c
completes "dead" run --boundary = d
completes "" run --input a
