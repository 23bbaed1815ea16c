# xmarks for bash (3.2 and later) and zsh: source this from your rc file. Sourcing starts no process.
#
# Claude Code's shell snapshot keeps functions, but no variables and no function whose name starts with a single
# underscore. So helpers start with two, and the program's path is written into a function.
# shellcheck shell=bash

# Runs the program in a place where it can start, even if this shell's directory was deleted.
__xmarks_run() {
  if [[ . -ef ${PWD:-} ]]; then
    __xmarks_program "$@"
  else
    (builtin cd / >/dev/null 2>&1 && XMARKS_CWD_GONE=1 __xmarks_program "$@")
  fi
}

# Status 99 means that the output is a script for this shell: only it can change its own directory.
__xmarks_go() {
  local __xmarks_script __xmarks_status=0
  __xmarks_script=$(__xmarks_run go --shell=function "$@") || __xmarks_status=$?
  if [[ $__xmarks_status == 99 ]]; then
    eval "$__xmarks_script"
  else
    [[ -z $__xmarks_script ]] || printf '%s\n' "$__xmarks_script"
    return "$__xmarks_status"
  fi
}

function xmarks {
  case ${1:-} in
    go | xg) shift && __xmarks_go "$@" ;;
    *) __xmarks_run "$@" ;;
  esac
}

# True when the first program of this name on PATH is not part of xmarks. Other tools are called xq, for example.
__xmarks_is_taken() {
  local rest=${PATH:-}: file start=
  while [[ -n $rest ]]; do
    file=${rest%%:*}/$1
    rest=${rest#*:}
    [[ -f $file && -x $file ]] || continue
    if [[ ! -r $file ]]; then
      return 0
    elif [[ -n ${ZSH_VERSION:-} ]]; then
      read -r -k 2000 -u 0 start <"$file" || true
    else
      read -r -d '' -n 2000 start <"$file" || true
    fi
    [[ $start != '#!'*xmarks* ]]
    return
  done
  return 1
}

__xmarks_complete_bash() {
  local word count=$COMP_CWORD
  local -a words
  words=("${COMP_WORDS[0]##*/}")
  # bash 4 and later split --name=value into three words. bash 3 does not, but it too replaces only the value.
  for word in "${COMP_WORDS[@]:1:count}"; do
    [[ $word == = ]] || words[${#words[@]}]=$word
  done
  [[ ${COMP_WORDS[count]:-} != = && ${#COMP_WORDS[@]} -gt $count ]] || words[${#words[@]}]=
  COMPREPLY=()
  while IFS=$'\t' read -r word _; do
    case $word in
      :dir) compopt -o dirnames 2>/dev/null || __xmarks_complete_paths -d "${2:-}" ;;
      :file) compopt -o default 2>/dev/null || __xmarks_complete_paths -f "${2:-}" ;;
      ?*) COMPREPLY[${#COMPREPLY[@]}]=${word#--*=} ;;
    esac
  done <<<"$(__xmarks_run complete -- "${words[@]}" 2>/dev/null)"
}

# bash 3 has no compopt with which to ask for its own file names.
__xmarks_complete_paths() {
  local name
  while IFS= read -r name; do
    [[ -z $name ]] || COMPREPLY[${#COMPREPLY[@]}]=$name
  done <<<"$(compgen "$1" -- "${2//\\/}")"
}

# In a string, because bash would refuse to parse zsh's expansions.
# shellcheck disable=SC2016
[[ -z ${ZSH_VERSION:-} ]] || eval '
__xmarks_complete_zsh() {
  local -a typed lines
  typed=("${words[1]:t}" "${(@Q)words[2,CURRENT-1]}")
  if [[ $PREFIX == --*=* ]]; then
    typed+=("${PREFIX%%=*}")
    compset -P 1 "*="
  fi
  lines=(${(f)"$(__xmarks_run complete -- "${typed[@]}" "${(Q)PREFIX}" 2>/dev/null)"})
  case ${lines[1]:-} in
    :dir) _files -/ ;;
    :file) _files ;;
    ?*)
      lines=("${(@)${(@)${(@)lines//\\/\\\\}/$'"'\\t'"'/:}%:}")
      _describe -V xmarks lines
      ;;
  esac
}

# For a zsh that never runs compinit, as on a new Mac. Running it here would change how everything else completes.
__xmarks_complete_without_compinit() {
  local -a typed
  local position
  read -cA typed
  read -cn position
  __xmarks_offers=(${${(f)"$(__xmarks_run complete -- "${typed[1]:t}" "${(@Q)typed[2,position-1]}" "$1" 2>/dev/null)"}:#:*})
  reply=("${(@)__xmarks_offers%%$'"'\\t'"'*}")
  __xmarks_offers=("${(@)__xmarks_offers/$'"'\\t'"'/  -- }")
}

# compinit may run after this file, so registering waits for it, prompt by prompt.
__xmarks_register_zsh() {
  (( ${+functions[compdef]} && ${+_comps} )) || return 0
  local name
  for name in xmarks xl xf xg xs xq xd xj xr; do
    [[ ${functions[$name]:-} != *__xmarks_* ]] || compdef __xmarks_complete_zsh "$name"
  done
  precmd_functions=(${precmd_functions:#__xmarks_register_zsh})
}'

# Hooks inherit neither HISTFILE nor the shell's options, so both go into a variable: OPTION,OPTION:PATH.
__xmarks_export_history() {
  local file=${HISTFILE:-} seen=
  # macOS Terminal may give each window a temporary HISTFILE.
  [[ -z $file || $file != "${SHELL_SESSION_HISTFILE_NEW:-}" ]] || file=${SHELL_SESSION_HISTFILE_SHARED:-$file}
  [[ -z $file || $file == [/~]* ]] || file=$PWD/$file
  if [[ -n ${ZSH_VERSION:-} ]]; then
    [[ -o interactivecomments ]] || seen=no-comments,
    [[ -o appendhistory || -o incappendhistory || -o incappendhistorytime || -o sharehistory ]] || seen+=overwrites,
    [[ ${SAVEHIST:-0} == 0 ]] || seen+="size=$SAVEHIST,size=${HISTSIZE:-},"
    export XMARKS_ZSH_HISTORY="$seen:$file"
  else
    shopt -q histappend || seen=no-append,
    [[ -n ${HISTTIMEFORMAT+set} ]] || seen+=no-times,
    case ${PROMPT_COMMAND[*]:-} in
      *'history -n'*'history -w'*) seen+=overwrites,rereads, ;;
      *'history -w'*) seen+=overwrites, ;;
    esac
    export XMARKS_BASH_HISTORY="${seen}size=${HISTSIZE:-},size=${HISTFILESIZE:-}:$file"
  fi
}

# The same in a file, for agents that no shell started.
__xmarks_save_history() {
  local file=${HOME:-}/.xmarks/history/$1 note=$2 saved=
  [[ -O ${HOME:-} && $note == *:?* && $note != *:/dev/null ]] || return 0
  # The upgrade moves ~/.agentmarks only while there is no ~/.xmarks.
  [[ -d $HOME/.xmarks || ! -d $HOME/.agentmarks ]] || return 0
  [[ ! -r $file ]] || IFS= read -r saved <"$file" || true
  [[ $saved == "$note" ]] ||
    (umask 077 && command mkdir -p "${file%/*}" && printf '%s\n' "$note" >|"$file") 2>/dev/null || true
}

__xmarks_search_bash() {
  local chosen
  chosen=$(__xmarks_run history --pick=bash -- "$READLINE_LINE") || return 0
  READLINE_LINE=$chosen
  # Before bash 5 the point counts bytes. One past the end is put right.
  READLINE_POINT=$((${#chosen} * 4))
}

__xmarks_search_zsh() {
  local chosen prompt_kind=zsh
  [[ -o interactivecomments ]] || prompt_kind=no-comments
  if chosen=$(__xmarks_run history --pick=$prompt_kind -- "$BUFFER" </dev/tty); then
    BUFFER=
    LBUFFER+=$chosen
  fi
  zle reset-prompt
}

# Ctrl+X Ctrl+R counts as free while it has no meaning, or only the one that the shell comes with.
__xmarks_bind_zsh() {
  local bound
  [[ -o zle ]] || return 0
  bound=$(bindkey '^X' && bindkey '^X^R')
  case $bound in *'"^X" undefined-key'* | *'"^X" self-insert'*) ;; *) return 0 ;; esac
  case $bound in *'"^X^R" undefined-key' | *'"^X^R" _read_comp') ;; *) return 0 ;; esac
  zle -N xmarks-search __xmarks_search_zsh
  bindkey '^X^R' xmarks-search
}

__xmarks_bind_bash() {
  local bound
  # bash 3 gives a key no way to change the line.
  [[ ${BASH_VERSINFO[0]} -ge 4 && (-o emacs || -o vi) ]] || return 0
  bound=$({ bind -p && bind -s && bind -X; } 2>/dev/null || true)
  [[ $bound != *'"\C-x\C-r"'* || $bound == *'"\C-x\C-r": re-read-init-file'* ]] || return 0
  [[ $bound != *$'\n''"\C-x"'* || $bound == *'"\C-x": self-insert'* ]] || return 0
  bind -x '"\C-x\C-r": __xmarks_search_bash' 2>/dev/null || true
}

# Runs before each prompt, because the rest of the rc file may still change history and keys.
__xmarks_before_prompt() {
  local last=$?
  __xmarks_export_history
  if [[ -z ${__xmarks_has_prompted:-} ]]; then
    __xmarks_has_prompted=1
    if [[ -n ${ZSH_VERSION:-} ]]; then
      __xmarks_save_history zsh "$XMARKS_ZSH_HISTORY"
      __xmarks_bind_zsh
    else
      __xmarks_save_history bash "$XMARKS_BASH_HISTORY"
      __xmarks_bind_bash
    fi
  fi
  # What follows in PROMPT_COMMAND may show the last status. zsh restores it by itself.
  [[ -n ${ZSH_VERSION:-} || $- == *e* ]] || return "$last"
}

__xmarks_watch_prompt() {
  __xmarks_export_history
  if [[ -n ${ZSH_VERSION:-} ]]; then
    precmd_functions+=(__xmarks_before_prompt)
  else
    # Through a variable, so that a shell which inherits PROMPT_COMMAND without this file runs nothing.
    # shellcheck disable=SC2034
    __xmarks_prompt_hook=__xmarks_before_prompt
    # shellcheck disable=SC2016
    [[ ${PROMPT_COMMAND[*]:-} == *__xmarks_prompt_hook* ]] ||
      PROMPT_COMMAND=${PROMPT_COMMAND:+$PROMPT_COMMAND$'\n'}'${__xmarks_prompt_hook-}'
  fi
}

__xmarks_define() {
  local program=xmarks name source=$1
  [[ $source == /* ]] || source=$PWD/$source
  [[ ! -x ${source%/*}/xmarks ]] || program=${source%/*}/xmarks
  printf -v program %q "$program"
  eval "__xmarks_program() { command $program \"\$@\"; }"

  for name in xmarks xl xf xg xs xq xd xj xr; do
    if [[ $name != xmarks ]]; then
      ! __xmarks_is_taken "$name" || continue
      case $name in
        xg) eval 'function xg { __xmarks_go "$@"; }' ;;
        *) eval "function $name { __xmarks_run $name \"\$@\"; }" ;;
      esac
    fi
    # Hashes come newest first. Only bash 4.4 and later can be told not to sort them.
    if [[ -n ${ZSH_VERSION:-} ]]; then
      # shellcheck disable=SC2016 # zsh reads the array when it shows the list
      [[ $- != *i* ]] || compctl -V xmarks -K __xmarks_complete_without_compinit -y '$__xmarks_offers' + -f "$name"
    elif ! type compopt >/dev/null 2>&1; then
      complete -o filenames -F __xmarks_complete_bash "$name"
    else
      complete -o nosort -F __xmarks_complete_bash "$name" 2>/dev/null || complete -F __xmarks_complete_bash "$name"
    fi
  done
  if [[ -n ${ZSH_VERSION:-} ]]; then
    eval 'typeset -gaU precmd_functions; precmd_functions+=(__xmarks_register_zsh)'
    __xmarks_register_zsh
  fi
  [[ $- != *i* ]] || __xmarks_watch_prompt
}

if [[ -n ${ZSH_VERSION:-} ]]; then
  eval '__xmarks_define "${(%):-%x}"'
else
  __xmarks_define "${BASH_SOURCE[0]}"
fi
