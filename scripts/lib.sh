# shellcheck shell=bash
# Helpers for the other scripts, which run from the root of the repository.

# The files of the project that match the given patterns, committed or not.
project_files() {
  git ls-files --cached --others --exclude-standard -- "$@" | sort -u | while read -r file; do
    [[ ! -f $file ]] || echo "$file"
  done
}
