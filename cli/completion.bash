# shellcheck shell=bash
# Bash completion for halocell. It reads the commands and flags from the program's own help.

_halocell() {
  local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices="" earlier
  # What follows "--" is for run.
  for earlier in "${COMP_WORDS[@]:0:COMP_CWORD}"; do [[ $earlier != -- ]] || command=run; done
  [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- vlasov "* ]] || command=vlasov
  local -a words=("$command")
  [[ $command != @(predict|tune) || ${COMP_WORDS[2]:-} != @(vlasov|divide|elements) ]] || words+=("${COMP_WORDS[2]}")
  [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word != = ]] || word=""

  if ((COMP_CWORD == 1)); then
    choices=$("$program" --help 2>/dev/null | awk '/^Commands:/ { on = 1; next } NF == 0 { on = 0 } on { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$program" "${words[@]}" --help 2>/dev/null | sed -n '/^Examples:/,$d; s/^  \(-h \[ \)\?\(--[a-z-]*\).*/\2/p')
  else
    case $previous in
      --backend) choices="auto cuda cpu reference" ;;
      --transport) choices="auto peer mpi nccl" ;;
      --boundary) choices="torus dead reflect fixed:0" ;;
      --overlap | --graphs | --balance | --skip) choices="on off" ;;
      --model) choices="king polytrope" ;;
      --variant)
        choices="reference sorted atomics fused"
        [[ ${words[-1]} != divide ]] || choices="auto serial takahashi jebelean"
        [[ ${words[-1]} != elements ]] || choices="auto qss sqs ssq"
        ;;
      --shape) choices="tet prism" ;;
      --equation) choices="poisson uniform varying" ;;
      --storage) choices="auto element interleaved" ;;
      --scaling) choices="strong weak" ;;
    esac
  fi
  # With no reply, bash completes the names of files.
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _halocell halocell
