# Bash completion for ctrace and its commands. Options and their values come from --help.
# shellcheck shell=bash disable=SC2034 # _init_completion sets words and cword.

# Completes an option name, or the value of an option that lists its choices as --name=a|b.
_ctrace_complete_option() {
    local help choices
    help=$("$1" --help 2>/dev/null)
    if [[ $split == true ]]; then
        choices=$(sed -nE "s/^ +(-., )?${prev//[^A-Za-z0-9-]/}=([a-z0-9-]+(\|[a-z0-9-]+)+)( .*)?$/\2/p" <<<"$help")
        case $prev in
        --format) choices+=$(sed -n '/^Formats:/{s/^Formats://;s/,//g;p}' <<<"$help") ;;
        --view) choices=$(sed -nE '/^Views:/,/^$/s/^ +([^ ]+).*/\1/p' <<<"$help") ;;
        esac
        if [[ $choices ]]; then
            mapfile -t COMPREPLY < <(compgen -W "${choices//|/ }" -- "$cur")
        else
            _filedir
        fi
    else
        choices=$(sed -nE 's/^ {1,8}(-., )?(--[A-Za-z0-9-]+=?).*/\2/p' <<<"$help" | sort -u)
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$cur")
        [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace
    fi
}

_ctrace() {
    local cur prev words cword split index
    _init_completion -s || return
    if [[ ${1##*/} == ctrace ]]; then
        # From the program's name on, its own completion takes over. COMP_WORDS has --name=value as three words.
        for ((index = 1; index <= COMP_CWORD; index++)); do
            if [[ ${COMP_WORDS[index]} != [-=:]* && ${COMP_WORDS[index - 1]} != [=:] ]]; then
                _command_offset "$index"
                return
            fi
        done
    fi
    if [[ $split == true || $cur == -* ]]; then
        _ctrace_complete_option "$1"
    elif [[ ${1##*/} == ctrace_control ]]; then
        _pids
    else
        _filedir
    fi
}

complete -F _ctrace ctrace ctrace_annotate ctrace_bench ctrace_control
