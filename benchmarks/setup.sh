# Sourced by the benchmarks' commands, from the project's root.

# build PRESET TARGET [CMAKE-FLAG...]
build() {
  local folder=${BENCHMARK_BUILD:-build}/$1
  cmake --preset "$1" -B "$folder" --log-level=WARNING "${@:3}"
  cmake --build "$folder" --target "$2" --parallel "$(getconf _NPROCESSORS_ONLN)"
}

# peers PIP-ARGUMENT...: installs packages into build/peers, unless PYTHON names an interpreter.
peers() {
  [[ -n ${PYTHON:-} ]] && return
  python3 -m venv build/peers
  build/peers/bin/pip install --quiet "$@"
}
