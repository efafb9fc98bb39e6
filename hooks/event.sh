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
    start=$(dd bs=$block count=1 2>/dev/null && echo .) # the dot keeps a final newline
    start=${start%.}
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

# Sets $fields, and from them $session_id, $skill, $typed and $file. Fails without a safe id.
read_event() {
    fields=$(event_fields) session_id='' skill='' typed='' file=''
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
    case $session_id in '' | *[!A-Za-z0-9_-]*) return 1 ;; esac
}
