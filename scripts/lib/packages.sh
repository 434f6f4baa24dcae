# shellcheck shell=bash
# Sourced by the other scripts.

# Installs those of the Debian packages that are missing, or prints the line that would and exits.
# Does nothing where the libraries come from elsewhere: without apt, or with HALOCELL_PACKAGES=skip.
need_packages() {
  if [[ ${HALOCELL_PACKAGES:-} == skip ]] || ! command -v apt-get >/dev/null; then return; fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if sudo -n true 2>/dev/null || { [[ -t 0 ]] && command -v sudo >/dev/null && sudo -v; }; then
      as_root=(sudo)
    else
      echo "Packages are missing. This installs them (HALOCELL_PACKAGES=skip goes on without):" >&2
      echo "  sudo apt-get update && sudo apt-get install -y ${missing[*]}" >&2
      exit 1
    fi
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    ${package_path:+-o "DPkg::Path=$package_path"} "${missing[@]}" >&2
}

# Slurm's daemons, for the tests' own cluster. That needs root, and a machine with a Slurm of its own is left alone.
# Debian would start and enable their services, so the packages' scripts get stand-ins for the tools that do it.
need_cluster_packages() (
  ((EUID == 0)) && [[ ! -e /etc/slurm/slurm.conf && ! -e /run/slurm/conf && -z ${SLURM_CONF:-} ]] || exit 0
  stand_ins=$(mktemp -d)
  trap 'rm -r "$stand_ins"' EXIT
  for tool in invoke-rc.d update-rc.d deb-systemd-invoke deb-systemd-helper; do ln -s /bin/true "$stand_ins/$tool"; done
  export NEEDRESTART_SUSPEND=1
  package_path=$stand_ins:/usr/sbin:/usr/bin:/sbin:/bin need_packages slurmctld slurmd slurm-client iproute2
)

# Puts a Python with all that builds, tests and checks the package first on PATH. It is kept in the user's cache.
need_python() {
  local folder=${XDG_CACHE_HOME:-$HOME/.cache}/halocell-python wanted=(
    "nanobind<4" scikit-build-core numpy matplotlib pandas pillow tqdm xarray
    pytest dask h5py ipykernel mpi4py nbclient scipy "mypy==1.*" pandas-stubs "ruff==0.*")
  [[ ${HALOCELL_PACKAGES:-} != skip ]] || return 0
  need_packages python3-dev python3-venv
  if [[ $(cat "$folder/installed" 2>/dev/null) != "${wanted[*]}" ]] || ! "$folder/bin/python3" -c ''; then
    python3 -m venv --clear "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "${wanted[@]}" >&2
    echo "${wanted[*]}" >"$folder/installed"
  fi
  PATH=$folder/bin:$PATH
}

# shellcheck disable=SC2034
{
  build_packages=(g++ cmake ninja-build libboost-program-options-dev libeigen3-dev
    libfmt-dev nlohmann-json3-dev libgif-dev libpng-dev libtiff-dev zlib1g-dev libxxhash-dev
    netcdf-bin librsvg2-bin fonts-dejavu-core)
  mpi_packages=(libopenmpi-dev openmpi-bin libhdf5-openmpi-dev)
  test_packages=(libgtest-dev libgmock-dev libgmp-dev librandom123-dev golly libsimgrid-dev dpkg-dev file chromium ffmpeg gdal-bin)
}
