# Sourced by the benchmarks' commands, from the project's root.

# build PRESET...
build() {
  for preset; do
    cmake --preset "$preset" --log-level=WARNING
    cmake --build --preset "$preset" --parallel "$(getconf _NPROCESSORS_ONLN)"
  done
}

# peers PIP-ARGUMENT...: installs packages into build/peers, unless PYTHON names an interpreter.
peers() {
  [[ -n ${PYTHON:-} ]] && return
  python3 -m venv build/peers
  build/peers/bin/pip install --quiet "$@"
}
