# Sourced by the other scripts, with `root` set to the checkout.

find_python() {
    for candidate in ${PYTHON:+"$PYTHON"} python3 python3.13 python3.12 python3.11 python; do
        if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "memlayer needs Python 3.11 or later. Install it, or name yours: PYTHON=/path/to/python $0" >&2
    return 1
}

# prepare_environment FOLDER INSTALL: make the virtual environment, and call INSTALL with its Python.
# The stamp is written last, so an install that was cut short is done again.
prepare_environment() {
    wanted=$(echo "$root" && cat "$root/pyproject.toml")
    if [ -x "$1/bin/python" ] && [ "$wanted" = "$(cat "$1/installed" 2>/dev/null)" ]; then
        return
    fi
    echo "Installing into $1 (again only when pyproject.toml changes)" >&2
    python=$(find_python)
    if ! "$python" -m venv "$1"; then
        echo "Python cannot make a virtual environment. On Debian and Ubuntu: apt-get install python3-venv" >&2
        return 1
    fi
    "$2" "$1/bin/python"
    printf '%s\n' "$wanted" >"$1/installed"
}
