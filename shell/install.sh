#!/bin/sh
# Installs the build that lies beside this script, or removes an installation. Each file is replaced atomically.
#   install.sh [--uninstall] [PREFIX]      PREFIX defaults to ~/.local
# shellcheck disable=SC2016 # the launchers' text is expanded when they run
set -eu
# Programs that are not text must not upset grep.
export LC_ALL=C

MARKER='# Installed by xmarks.'
# The hooks of the earlier xmarks, which agents' settings may still name.
EARLIER_HOOKS='xmarks-userpromptsubmit xmarks-sessionend xmarks-posttooluse agentmarks-sessionend'
action=install
if [ "${1:-}" = --uninstall ]; then
  action=uninstall
  shift
fi
prefix=${1:-$HOME/.local}
case $prefix in
  -*) echo "Usage: install.sh [--uninstall] [PREFIX]" >&2 && exit 2 ;;
  /*) ;;
  \~ | \~/*) prefix=$HOME${prefix#?} ;;
  *) prefix=$PWD/$prefix ;;
esac
bin=${prefix%/}/bin
lib=${prefix%/}/lib/xmarks
build=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
# The name of the scripts' folder. It is empty if the programs are compiled.
scripts=
for folder in "$build"/programs/scripts-*; do
  [ ! -d "$folder" ] || scripts=${folder##*/}
done

quoted() {
  printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

# place TARGET MODE: the content comes on stdin. The process id keeps two installers out of each other's way.
place() {
  new=$1.xmarks-new.$$
  { cat >"$new" && chmod "$2" "$new" && mv -f "$new" "$1"; } || { rm -f "$new" && exit 1; }
}

# Each build's scripts have a folder of their own, because a program that still runs may load more of them.
place_scripts() {
  new=$lib/scripts.xmarks-new.$$
  [ -d "$lib/$scripts" ] || { cp -R "$build/programs/$scripts" "$new" && chmod -R a+rX "$new"; } || { rm -rf "$new" && exit 1; }
  [ -d "$lib/$scripts" ] || mv "$new" "$lib/$scripts"
  rm -rf "$new"
  touch "$lib/$scripts"
}

is_ours() {
  [ -f "$1" ] && [ -r "$1" ] && head -n 2 "$1" | grep -qxF "$MARKER"
}

# The earlier xmarks and agentmarks were shell scripts that name themselves. They had no xq and no xr.
is_earlier() {
  case ${1##*/} in xq | xr) return 1 ;; esac
  [ -f "$1" ] && [ -r "$1" ] && head -n 1 "$1" | grep -qE '^#!.*[ /](ba|z)?sh( |$)' && grep -qE 'xmarks|agentmarks' "$1"
}

is_foreign() {
  { [ -e "$1" ] || [ -L "$1" ]; } && ! is_ours "$1" && ! is_earlier "$1"
}

foreign_program() (
  IFS=:
  set -f
  for folder in "$bin" $PATH; do
    if is_foreign "$folder/$1" && { [ "$folder" = "$bin" ] || { [ -f "$folder/$1" ] && [ -x "$folder/$1" ]; }; }; then
      echo "$folder/$1"
      exit
    fi
  done
)

# launcher PROGRAM: a function `run` that becomes the program. Deno cannot start in a deleted directory.
launcher() {
  printf '#!/bin/sh\n%s\nrun() {\n' "$MARKER"
  echo '  [ . -ef "${PWD:-/-}" ] || { cd / && export XMARKS_CWD_GONE=1; }'
  # Deno obeys NODE_OPTIONS, and a compiled program keeps its code cache in TMPDIR, where others could plant one.
  # The program gives both variables back to what it starts.
  echo '  export XMARKS_OUTER_NODE_OPTIONS="${NODE_OPTIONS-}" XMARKS_OUTER_TMPDIR="${TMPDIR-}"'
  echo "  xmarks_cache=$1"
  while read -r program long short _; do
    [ "$program" != "$1" ] || [ "$long" = any ] || echo "  case \${1:-} in $long | $short) xmarks_cache=$long ;; esac"
  done <"$build/caches"
  printf '  export NODE_OPTIONS= TMPDIR=%s/$xmarks_cache\n' "$(quoted "$lib/cache")"
  case $1 in xmarks-summarize) start='exec nice' ;; *) start='exec' ;; esac
  if [ -n "$scripts" ]; then
    printf '  XMARKS_BIN=%s DENO_DIR=$TMPDIR DENO_NO_UPDATE_CHECK=1 DENO_NO_PACKAGE_JSON=1 \\\n' "$(quoted "$bin")"
    printf '    %s %s run -qA --no-config --no-lock --no-npm --no-remote \\\n' "$start" "$(quoted "$lib/deno")"
    printf '    --v8-flags=%s %s "$@"\n}\n' "$(cat "$build/v8-flags")" "$(quoted "$lib/$scripts/$1.mjs")"
  else
    printf '  XMARKS_BIN=%s %s %s "$@"\n}\n' "$(quoted "$bin")" "$start" "$(quoted "$lib/$1")"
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

# remove_programs KEPT: all that an installer put into the library, except what the folder KEPT has too.
remove_programs() {
  for file in "$lib"/xmarks "$lib"/xmarks-hook "$lib"/xmarks-summarize "$lib"/deno "$lib"/*.mjs* \
    "$lib"/xmarks*' (deleted)'; do
    [ -e "$1/${file##*/}" ] || rm -f "$file"
  done
}

# What an installer left when it was killed.
remove_unfinished() {
  for file in "$bin"/*.xmarks-new.* "$lib"/*.xmarks-new.*; do
    kill -0 "${file##*.}" 2>/dev/null || rm -rf "$file"
  done
}

# A first run fills Deno's cache of compiled code, which users of a shared installation could not write.
fill_cache() {
  rm -rf "$lib/cache" 2>/dev/null || true
  while read -r program long _ parts; do
    if [ "$long" = any ]; then set -- "$program"; else set -- "$long" "$long"; fi
    mkdir -p "$lib/cache/$1"
    shift
    XMARKS_PRELOAD=$parts "$bin/$program" "$@" --version >/dev/null </dev/null
  done <"$build/caches"
}

install() {
  if [ ! -d "$build/programs" ]; then
    echo "xmarks: there is no build beside $0; in a checkout, run make install" >&2
    exit 1
  fi
  for name in xmarks xmarks-hook xmarks-summarize; do
    if is_foreign "$bin/$name"; then
      echo "xmarks: $bin/$name is another program; move it away or choose another PREFIX" >&2
      exit 1
    fi
  done
  if ! mkdir -p "$bin" "$lib" 2>/dev/null || [ ! -w "$bin" ] || [ ! -w "$lib" ]; then
    echo "xmarks: cannot write to $bin and $lib; choose another PREFIX" >&2
    exit 1
  fi
  remove_unfinished
  # A compiled program reads its own file as it starts. If that was just replaced, Linux gives it this name.
  trap 'rm -f "$lib"/xmarks*" (deleted)"' EXIT
  for name in xmarks xmarks-hook xmarks-summarize; do
    ln -f "$lib/$name" "$lib/$name (deleted)" 2>/dev/null || true
  done
  for file in "$build"/programs/*; do
    [ -d "$file" ] || place "$lib/${file##*/}" 755 <"$file"
  done
  [ -z "$scripts" ] || place_scripts

  {
    launcher xmarks
    # A shell function names its own kind, and wants the script for itself.
    echo 'case ${2:-} in --shell=*) run "$@" ;; esac'
    echo 'case ${1:-} in go | xg) shift ;; *) run "$@" ;; esac'
    go_script
  } | place "$bin/xmarks" 755
  for name in xmarks-hook xmarks-summarize; do
    { launcher "$name" && echo 'run "$@"'; } | place "$bin/$name" 755
  done
  # Left as they are, they would rewrite our files in their own way.
  for name in $EARLIER_HOOKS; do
    if is_ours "$bin/$name" || is_earlier "$bin/$name"; then
      { launcher xmarks-hook && echo 'run claude'; } | place "$bin/$name" 755
    fi
  done
  ! is_earlier "$bin/xmarks-summarize-async" || rm "$bin/xmarks-summarize-async"
  while read -r name; do
    other=$(foreign_program "$name")
    if [ -n "$other" ]; then
      echo "$name is left to $other; \`xmarks $name\` does the same" >&2
      ! is_ours "$bin/$name" || rm "$bin/$name"
    elif [ "$name" = xg ]; then
      { launcher xmarks && go_script; } | place "$bin/$name" 755
    else
      { launcher xmarks && echo "run $name \"\$@\""; } | place "$bin/$name" 755
    fi
  done <"$build/short-names"
  for file in "$build"/xmarks.*; do
    { echo "$MARKER" && cat "$file"; } | place "$bin/${file##*/}" 644
  done

  fill_cache
  remove_programs "$build/programs"
  # The scripts of the build before this one stay.
  # shellcheck disable=SC2012 # the names are our own
  (cd "$lib" && ls -dt scripts-* 2>/dev/null | tail -n +3 | xargs rm -rf)
  echo "installed $("$bin/xmarks" --version) in $bin"
  case :$PATH: in *:"$bin":*) ;; *) echo "$bin is not on your PATH" ;; esac
}

uninstall() {
  # Hooks that name a missing program would show an error in every session.
  ! is_ours "$bin/xmarks" || XMARKS_REMOVES_PROGRAMS=1 "$bin/xmarks" uninstall --yes
  for file in "$bin"/x* "$bin"/agentmarks-*; do
    ! is_ours "$file" || rm "$file"
  done
  remove_programs /dev/null
  rm -rf "$lib/cache" "$lib"/scripts-*
  remove_unfinished
  rmdir "$lib" 2>/dev/null || true
  echo "removed xmarks from $bin; your stars, notes and kept sessions stay in ~/.xmarks"
}

if [ "$action" = install ]; then install; else uninstall; fi
