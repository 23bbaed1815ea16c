#!/bin/sh
# Installs the build that lies beside this script, or removes an installation. Each file is replaced atomically.
#   install.sh [--uninstall] [PREFIX]      PREFIX defaults to ~/.local
# shellcheck disable=SC2016 # the launchers' text is expanded when they run
set -eu

MARKER='# Installed by xmarks.'
action=install
if [ "${1:-}" = --uninstall ]; then
  action=uninstall
  shift
fi
prefix=${1:-$HOME/.local}
case $prefix in
  /*) ;;
  \~ | \~/*) prefix=$HOME${prefix#?} ;;
  *) prefix=$PWD/$prefix ;;
esac
bin=${prefix%/}/bin
lib=${prefix%/}/lib/xmarks
build=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

quoted() {
  printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

# place TARGET MODE: the content comes on stdin.
place() {
  cat >"$1.xmarks-new" || { rm -f "$1.xmarks-new" && exit 1; }
  chmod "$2" "$1.xmarks-new"
  mv -f "$1.xmarks-new" "$1"
}

# The earlier xmarks and agentmarks were scripts that name themselves.
is_foreign() {
  [ -e "$1" ] && ! { [ "$(head -c 2 "$1")" = '#!' ] && grep -qE 'xmarks|agentmarks' "$1"; }
}

foreign_program() (
  IFS=:
  set -f
  for folder in "$bin" $PATH; do
    if is_foreign "$folder/$1" && { [ "$folder" = "$bin" ] || [ -x "$folder/$1" ]; }; then
      echo "$folder/$1"
      exit
    fi
  done
)

# launcher PROGRAM: a function `run` that becomes the program. Deno cannot start in a deleted directory.
launcher() {
  printf '#!/bin/sh\n%s\nrun() {\n' "$MARKER"
  echo '  [ . -ef "${PWD:-/-}" ] || { cd / && export XMARKS_CWD_GONE=1; }'
  printf '  XMARKS_BIN=%s ' "$(quoted "$bin")"
  case $1 in xmarks-summarize) start='exec nice' ;; *) start='exec' ;; esac
  if [ -f "$build/programs/deno" ]; then
    printf 'DENO_DIR=%s DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 \\\n' "$(quoted "$lib/cache")"
    printf '    %s %s run -qA --no-config --no-lock --no-npm --no-remote' "$start" "$(quoted "$lib/deno")"
    printf ' %s "$@"\n}\n' "$(quoted "$lib/$1.mjs")"
  else
    printf '%s %s "$@"\n}\n' "$start" "$(quoted "$lib/$1")"
  fi
}

# Deno has no exec, so `go` prints a script, with status 99, and the wrapper becomes the agent.
go_script() {
  cat <<'SCRIPT'
script=$(run go --shell=wrapper "$@")
status=$?
case $status in
  99) eval "$script" ;;
  *) [ -z "$script" ] || printf '%s\n' "$script"; exit "$status" ;;
esac
SCRIPT
}

install() {
  for name in xmarks xmarks-hook xmarks-summarize; do
    if is_foreign "$bin/$name"; then
      echo "xmarks: $bin/$name is another program; move it away or choose another PREFIX" >&2
      exit 1
    fi
  done
  mkdir -p "$bin" "$lib"
  for file in "$build"/programs/*; do
    place "$lib/${file##*/}" 755 <"$file"
  done

  {
    launcher xmarks
    printf 'case ${1:-} in go | xg) shift ;; *) run "$@" ;; esac\n'
    go_script
  } | place "$bin/xmarks" 755
  for name in xmarks-hook xmarks-summarize; do
    { launcher "$name" && echo 'run "$@"'; } | place "$bin/$name" 755
  done
  while read -r name; do
    other=$(foreign_program "$name")
    if [ -n "$other" ]; then
      echo "$name is left to $other; \`xmarks $name\` does the same" >&2
      ! grep -qsxF "$MARKER" "$bin/$name" || rm "$bin/$name"
    elif [ "$name" = xg ]; then
      { launcher xmarks && go_script; } | place "$bin/$name" 755
    else
      { launcher xmarks && echo "run $name \"\$@\""; } | place "$bin/$name" 755
    fi
  done <"$build/short-names"
  for file in "$build"/xmarks.*; do
    { echo "$MARKER" && cat "$file"; } | place "$bin/${file##*/}" 644
  done

  # What the other form of the programs left behind.
  for file in "$lib"/*; do
    [ -e "$build/programs/${file##*/}" ] || rm -rf "$file"
  done
  echo "installed $("$bin/xmarks" --version) in $bin"
  case :$PATH: in *:"$bin":*) ;; *) echo "$bin is not on your PATH" ;; esac
}

uninstall() {
  for file in "$bin"/x*; do
    if [ -f "$file" ] && head -n 2 "$file" | grep -qxF "$MARKER"; then rm "$file"; fi
  done
  rm -rf "$lib"
  echo "removed xmarks from $bin; your stars, notes and kept sessions stay in ~/.xmarks"
}

if [ "$action" = install ]; then install; else uninstall; fi
