# shellcheck shell=sh disable=SC2034
# Sourced: picks the few fields that the hooks need out of the line of JSON on stdin.
# The line can hold megabytes of tool content, too much for the shell's own string handling,
# and some hosts never close stdin.

keys='session_id|cwd|permission_mode|command_name|command_args|skill|args|file_path|notebook_path'
keys="$keys|duration_ms|backgroundTaskId|stop_hook_active"
block=8192
newline='
'

# Prints one `"key": value` a line. A quote inside a JSON string is escaped, so text cannot pass
# for a key.
event_fields() {
    export LC_ALL=C
    {
        printf %s "$start"
        case ${#start}:$start in
        *"$newline") ;;
        # All that matters of a large edit has been read. The host still has to get rid of the rest.
        "$block":*'"session_id"'*'"cwd"'*'"file_path"'*'",'*) head -n 1 >/dev/null ;;
        "$block":* | *[!\}]) head -n 1 ;;
        esac
    } | grep -oE "\"($keys)\" *: *(\"([^\"\\\\]|\\\\.)*\"|[0-9.]+|true)"
}

# Sets $value to the string in the field $1.
unquote() {
    value=${1#*:*\"}
    value=${value%\"}
}

# Sets $fields, and from them $session_id, $skill, $typed and $file, once.
read_fields() {
    [ -z "$fields" ] || return 0
    fields=$(event_fields)
    set -f
    IFS=$newline
    for field in $fields; do
        case $field in
        '"session_id"'*) unquote "$field" && session_id=$value ;;
        '"command_name"'*) unquote "$field" && skill=$value typed=yes ;;
        '"skill"'*) unquote "$field" && skill=$value ;;
        '"file_path"'*) unquote "$field" && file=$value ;;
        esac
    done
    unset IFS
    set +f
}

# Sets $session_id, or fails without a safe one. Most events need no more, and so no grep.
read_event() {
    fields='' session_id='' skill='' typed='' file=''
    start=$(dd bs=$block count=1 2>/dev/null && echo .) # the dot keeps a final newline
    start=${start%.}
    case $start in
    '{"session_id":'*"$newline") value=${start#*:*\"} && session_id=${value%%\"*} ;;
    *) read_fields ;;
    esac
    case $session_id in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
}
