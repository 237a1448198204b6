# shellcheck shell=bash
# Shared by the scripts in this folder and by .ci/run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${KILN_BUILD:-$root/build}
cmake_options=()
# Where tools/toolchains puts the further toolchains.
export KILN_TOOLCHAINS=${KILN_TOOLCHAINS:-${XDG_DATA_HOME:-$HOME/.local/share}/kiln-toolchains}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

install_packages() {
  local package missing=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Going on, assuming you have the likes of: $*" >&2
    return
  fi
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}"
  # One unreachable source of the user's must not stop packages that others have.
  as_root apt-get update -qq || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

build_kiln() {
  # Debian 12's own GCC and CMake are too old, so those must be on the PATH already.
  install_packages binutils libc6-dev make pkg-config libsqlite3-dev libyaml-dev nettle-dev \
    libxxhash-dev libhiredis-dev libjansson-dev uthash-dev check
  cmake -S "$root" -B "$build" --log-level=WARNING "${cmake_options[@]}" >/dev/null
  echo "Building in $build"
  cmake --build "$build" --parallel "$(nproc)" >/dev/null
}

# The -dev packages bring the libraries, whose names change from release to release.
install_system_rocm() {
  # g++ brings the standard library's headers that the toolchain's clang looks for.
  install_packages libamdhip64-dev libamd-comgr-dev g++
  # The standard dialect needs the headers of COMgr's own clang.
  local llvm
  llvm=$(dpkg-query --show --showformat='${Depends}\n' 'libamd-comgr[0-9]*' 2>/dev/null |
    grep -oPm1 'libllvm\K[0-9]+') || return 0
  install_packages "libclang-common-$llvm-dev"
}

# Installs the distribution's ROCm, unless kiln finds one or is told of one. Call after build_kiln.
need_toolchain() {
  [[ -z ${KILN_ROCM:-} ]] || return 0
  "$build/bin/kiln" prewarm "$root/config/kernels.yaml" --dry-run --cache "$build/trial-cache" \
    >/dev/null 2>&1 || install_system_rocm
}
