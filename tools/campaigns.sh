#!/bin/sh
# Runs the long campaigns behind docs/leakage.md and docs/faults.md, going on after one that fails.
# The first argument is a glob of groups; the others go to every `tessera` command.
set -fu
wanted=${1:-*}
[ $# -eq 0 ] || shift
tessera="$(dirname "$0")/../.venv/bin/tessera"
status=0 found=

each() { variant=$1; shift; printf "%s/$variant," "$@"; }
ise=$(each ise-masked sm4 speck sparx chacha20 ascon gift)
isa=$(each isa-masked aes sm4 speck sparx chacha20 ascon gift)
both=$(each ise-masked-lockstep2 aes ascon)
main='--op=encrypt,block,permute'
others='--op=expand,decrypt,seal,open*,stream-64'
sliced() { each "sliced-$1" aes ascon gift; }
fused() { each "fused-$1" aes ascon gift; }

# A control is a campaign that has to find something, and so to exit with status 1.
while read -r group expected command; do
    # shellcheck disable=SC2254
    case $group in $wanted) found=1 ;; *) continue ;; esac
    # shellcheck disable=SC2086
    if "$tessera" $command "$@" </dev/null; then outcome=pass; else outcome=control; fi
    [ $outcome = "$expected" ] || { echo "error: expected a $expected: $command" >&2; status=1; }
done <<TABLE
aes      pass     leakage --only=aes/ise-masked --traces=100000
xmask    pass     leakage --only=xmask --traces=100000
gadgets  pass     leakage --only=gadgets/isa-masked --traces=100000
ise      pass     leakage --only=$ise $main --traces=20000
ise      pass     leakage --only=$ise $others --traces=1000
isa      pass     leakage --only=$isa $main --traces=2000
isa      pass     leakage --only=$isa $others --traces=1000
slices   pass     leakage --only=slices/d2r1 --op=and,refresh --traces=1000000
slices   pass     leakage --only=slices/d2r2* --op=nina --traces=1000000
slices   pass     leakage --only=slices/d4r1 --op=and,refresh --order=3 --traces=1000000
slices   pass     leakage --only=slices/d4r2* --op=nina --order=3 --traces=1000000
slices   control  leakage --only=slices/d2r1 --op=and --order=2 --traces=1000000
slices   control  leakage --only=slices/d4r1 --op=and --order=4 --traces=1000000
sliced   pass     leakage --only=$(sliced d2r1t1)$(sliced d2r2t2) --op=encrypt,permute --traces=5000
sliced   pass     leakage --only=$(sliced d4r1t1) --op=encrypt,permute --order=3 --traces=5000
suband   pass     leakage --only=slices/fused-d2r1 --op=and --traces=1000000
suband   pass     leakage --only=slices/fused-d2* --op=chain --traces=1000000
suband   pass     leakage --only=slices/fused-d4r1 --op=and --order=3 --traces=1000000
suband   pass     leakage --only=slices/fused-d4* --op=chain --order=3 --traces=1000000
suband   control  leakage --only=slices/fused-d2r[14] --op=and --order=2 --traces=30000
suband   control  leakage --only=slices/fused-d4r[12] --op=and --order=4 --traces=100000
fused    pass     leakage --only=$(fused d2r1t1)$(fused d2r2t2) --op=encrypt,permute --traces=5000
fused    pass     leakage --only=$(fused d4r1t1) --op=encrypt,permute --order=3 --traces=5000
fused-faults pass    faults --only=$(fused d2r1t2)$(fused d2r2t2)
fused-faults control faults --only=aes/fused-d2r1t1 --injections=500
fused-faults pass    faults --only=aes/fused-d2r[24]t1 --model=data --injections=100000
fused-faults control faults --only=aes/fused-d2r2t1 --model=bits2 --injections=5000
fused-faults control faults --only=aes/fused-d2* --model=* --injections=100
skips    pass     faults --only=$(sliced d1r1t2)$(sliced d2r2t2)
skips    control  faults --only=$(sliced d1r1t1) --injections=500
data     pass     faults --only=aes/sliced-d1r[24]t1 --model=data --injections=100000
data     control  faults --only=aes/sliced-d1r2t1 --model=bits2 --injections=5000
lockstep pass     faults --only=aes/lockstep4 --model=flip,pc --injections=10000
lockstep pass     faults --only=aes/ise-masked-lockstep2 --config=dual --model=flip,pc --injections=10000
lockstep control  faults --only=aes/plain --model=flip --injections=10000
lockstep control  faults --only=aes/plain --model=pc --injections=10000
lockstep pass     leakage --only=$both --config=dual $main --traces=20000
lockstep pass     leakage --only=$both --config=dual --op=seal,open* --traces=1000
coverage control  faults --only=aes/sliced-d1* --model=* --injections=100
TABLE

[ -n "$found" ] || { echo "error: '$wanted' matches no group in $0" >&2; exit 1; }
exit $status
