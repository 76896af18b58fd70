# The commands of content.mk. TARGET.paths names every file that decides a target, whether it exists
# or not. TARGET.sums has its settings, and for each path a checksum or the reason why it has none.

export LC_ALL=C
set -f
IFS='
'
command=$1 settings="settings: $2"
shift 2

sums() {
    printf '%s\n' "$settings"
    cksum -- /dev/null "$@" 2>&1
}

case $command in
changed)
    lists= records=
    for target; do
        if [ -s "$target.sums" ] && [ -s "$target.paths" ]; then
            lists=$lists$IFS$target.paths records=$records$IFS$target.sums
        else
            echo "$target"
        fi
    done
    [ -n "$records" ] || exit 0
    for record in $(sums $(sort -u $lists) | grep -lvxFf - $records); do
        echo "${record%.sums}"
    done
    ;;
finish)
    paths=$(FILES=$2 COMMAND=$3 awk -f "${0%/*}/paths.awk" "$1.d" "$1.as.d") || exit
    printf '%s\n' "$paths" > "$1.paths"
    record=$(sums $paths)
    # A file that changed since `begin` may have been read before that, so nothing is recorded.
    late=$(find -L $paths -prune -cnewer "$1.sums" 2> /dev/null)
    [ -n "$late" ] || printf '%s\n' "$record" > "$1.sums"
    ;;
esac
