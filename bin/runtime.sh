# shellcheck shell=sh
# Sourced with $plugin set: where the plugin keeps its files, and how it starts Python.
: "${plugin:?}"

# The folder that platformdirs names, which cannot be asked before it is installed.
if [ -d /System/Library/CoreServices ]; then
    cache=$HOME/Library/Caches/repo-notes/plugin
elif [ -n "${MSYSTEM-}" ] && [ -n "${LOCALAPPDATA-}" ]; then
    cache=$LOCALAPPDATA/repo-notes/Cache/plugin
else
    cache=${XDG_CACHE_HOME:-$HOME/.cache}/repo-notes/plugin
fi

# shellcheck disable=SC2034
no_python='Error: repo-notes found no Python 3.9 or newer, with sqlite3, on PATH. Install one, or set REPO_NOTES_PYTHON to its path, then try again.'

private_dir() {
    [ -d "$1" ] || (umask 077 && mkdir -p "$1")
}

# Sets $python to the real path of $1 if that can run the engine. Shims are slow, and they change
# with the working folder.
try_python() {
    python=$("$1" -I -X utf8 -c '
import os, sqlite3, sys
assert sys.version_info >= (3, 9)
sys.stdout.write(os.path.realpath(sys.executable))' </dev/null 2>/dev/null) && [ -x "$python" ]
}

search_python() {
    for name in python3 python python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 py; do
        folders=$PATH:
        while [ -n "$folders" ]; do
            candidate=${folders%%:*}/$name
            folders=${folders#*:}
            # A relative entry would run a program from the user's working folder.
            case $candidate in /*/*) [ -x "$candidate" ] && try_python "$candidate" && return ;; esac
        done
    done
    return 1
}

# Sets $python. The search starts interpreters, so its result is remembered.
find_python() {
    if [ -n "${REPO_NOTES_PYTHON-}" ]; then
        try_python "$REPO_NOTES_PYTHON"
        return
    fi
    [ -r "$cache/python" ] && IFS= read -r python <"$cache/python" && [ -x "$python" ] && return
    search_python || return
    { private_dir "$cache" && printf '%s\n' "$python" >"$cache/python"; } 2>/dev/null
    return 0
}

# Becomes Python, running main() of the module $1 on the cache folder and the other arguments.
# -I keeps the working folder and PYTHONPATH out of imports; -S skips `site`.
# The threshold keeps the garbage collector from searching the imports again and again.
exec_engine() {
    module=$1
    shift
    set -- -c "import gc, sys
gc.set_threshold(100_000)
sys.path.append(sys.argv[1])
from repo_notes.$module import main
main(*sys.argv[2:])" "$plugin" "$cache" "$@"
    [ -w "$plugin/repo_notes" ] || set -- -X "pycache_prefix=$cache/bytecode" "$@"
    exec "$python" -I -S -X utf8 "$@"
}
