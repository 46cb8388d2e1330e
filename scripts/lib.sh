# shellcheck shell=bash
# Helpers for the other scripts, which run from the root of the repository.

# The files of the project that match the given patterns, committed or not.
project_files() {
  git ls-files --cached --others --exclude-standard -- "$@" | sort -u | while read -r file; do
    [[ ! -f $file ]] || echo "$file"
  done
}

# Configures a CMake preset with its tests, and builds the targets that follow.
build() {
  local preset=$1
  shift
  cmake --preset "$preset" -DSTOWAGE_BUILD_TESTS=ON --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@"
}

# The system's Python, since that is where apt puts pytest and Selenium.
run_pytest() {
  /usr/bin/python3 -B -m pytest -p no:cacheprovider -rs "$@"
}
