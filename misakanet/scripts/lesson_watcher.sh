#!/bin/sh
# The original's name for lesson_watcher. PYTHON names the interpreter to use.
if [ -z "${PYTHON:-}" ] && command -v lesson_watcher >/dev/null 2>&1; then
    exec lesson_watcher "$@"
fi
exec "${PYTHON:-python3}" "$(dirname -- "$0")/lesson_watcher.py" "$@"
