# shellcheck shell=bash disable=SC2034 # The scripts use these variables.
# What every shell script starts with: it stops at an error, and has a scratch folder until it ends.
set -euo pipefail

root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
irweigh=${IRWEIGH:-$root/target/release/irweigh}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# fail MESSAGE [STATUS]
fail() {
  echo "$0: $1" >&2
  exit "${2:-1}"
}

# logged COMMAND...: keeps the command's standard error in $scratch/log, and shows it on a failure.
logged() {
  "$@" 2>"$scratch/log" || fail "$1 failed: $(cat "$scratch/log")"
}

# verify MODULE: asks LLVM 22's verifier.
verify() {
  # Without the second flag, LLVM drops broken debug info with a warning and goes on.
  opt-22 -passes=verify -disable-auto-upgrade-debug-info -disable-output "$1"
}
