#!/bin/sh
# Runs the long leakage campaigns behind docs/leakage.md, going on after one that fails.
# The first argument is a glob of groups; the others go to `tessera leakage`.
set -fu
wanted=${1:-*}
[ $# -eq 0 ] || shift
tessera=${TESSERA:-"$(dirname "$0")/../.venv/bin/tessera"}
status=0 found=

ise=$(printf '%s/ise-masked,' sm4 speck sparx chacha20 ascon gift)
isa=$(printf '%s/isa-masked,' aes sm4 speck sparx chacha20 ascon gift)
main='encrypt,block,permute'
others='expand,decrypt,seal,open*,stream-64'

while read -r group only operations traces; do
    # shellcheck disable=SC2254
    case $group in $wanted) found=1 ;; *) continue ;; esac
    [ "$operations" != all ] || operations=
    "$tessera" leakage --only="$only" --op="$operations" --traces="$traces" "$@" </dev/null ||
        status=1
done <<TABLE
aes      aes/ise-masked      all      100000
xmask    xmask               all      100000
gadgets  gadgets/isa-masked  all      100000
ise      $ise                $main    20000
ise      $ise                $others  1000
isa      $isa                $main    2000
isa      $isa                $others  1000
TABLE

[ -n "$found" ] || { echo "error: '$wanted' matches no group in $0" >&2; exit 1; }
exit $status
