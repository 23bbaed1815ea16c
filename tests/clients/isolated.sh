#!/bin/sh
# Runs a command with no network but loopback, since the clients would call their vendors.
# The process namespace ends whatever daemon a client leaves behind.
set -eu
[ "$(id -u)" = 0 ] || as_root=--map-root-user
# shellcheck disable=SC2016 # expanded by the inner shell
exec unshare ${as_root:+"$as_root"} --net --pid --fork --kill-child --mount-proc \
  sh -c 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?' sh "$@"
