# xmarks for fish (3.1 and later): source this from config.fish. Sourcing starts no process.
# The build fills in the short names from the command table.

set -g __xmarks_program (string replace -r '[^/]*$' xmarks -- (builtin realpath (status filename)))

# Status 99 means that the output is a script for this shell: only it can change its own directory.
function __xmarks_go
    set -l __xmarks_script ($__xmarks_program go --shell=fish $argv)
    set -l __xmarks_status $status
    if test $__xmarks_status = 99
        eval $__xmarks_script
    else
        string join \n -- $__xmarks_script
        return $__xmarks_status
    end
end

function xmarks --description 'The memory of your coding agents'
    if contains -- "$argv[1]" go xg
        __xmarks_go $argv[2..-1]
    else
        $__xmarks_program $argv
    end
end

# True when the first program of this name on PATH is not part of xmarks. Other tools are called xq, for example.
function __xmarks_is_taken --argument-names name
    set -l file (command --search $name); or return 1
    test -r $file; and read --local --null --nchars 2000 start <$file; or return 0
    not string match --quiet -- '#!*xmarks*' $start
end

function __xmarks_complete
    set -l words (commandline --current-process --cut-at-cursor --tokenize)
    set -l token (commandline --current-token --cut-at-cursor)
    set words[1] (string replace -r '.*/' '' -- $words[1])
    set -l lines ($__xmarks_program complete -- $words "$token" 2>/dev/null)
    switch "$lines[1]"
        case :dir
            __fish_complete_directories "$token" ''
        case :file
            __fish_complete_path "$token"
        case '*'
            string join \n -- $lines
    end
end

for __xmarks_name in xmarks @SHORT_NAMES@
    if test $__xmarks_name != xmarks
        __xmarks_is_taken $__xmarks_name; and continue
        eval "function $__xmarks_name; xmarks $__xmarks_name \$argv; end"
    end
    complete --command $__xmarks_name --erase
    # Hashes come newest first.
    complete --command $__xmarks_name --no-files --keep-order --arguments '(__xmarks_complete)'
end
set --erase __xmarks_name

# Hooks cannot see which history this shell uses. Nothing after the colon means that it keeps none.
function __xmarks_export_history --on-variable fish_history --on-variable fish_private_mode
    status is-interactive; or return 0
    set -l name fish
    set --query fish_history; and set name $fish_history
    if test -z "$name"; or test -n "$fish_private_mode"
        set -gx XMARKS_FISH_HISTORY :
    else
        set -gx XMARKS_FISH_HISTORY ":$__fish_user_data_dir/$name"_history
    end
end
__xmarks_export_history
