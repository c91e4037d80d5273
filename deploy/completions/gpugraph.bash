# Completes gpugraph and gpugraphd from their own help. Anything else is completed as a file.
_gpugraph() {
  local program=${1/#\~/$HOME} current=$2 commands command="" word words=""
  commands=$("$program" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]\S*\).*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return
    if [[ -z $command && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* ]]; then command=$word; fi
  done
  local help
  help=$("$program" ${command:+"$command"} --help 2>/dev/null)
  if [[ $current == -* ]]; then
    words=$(sed -n 's/^ \{2,10\}\(-., *\)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help")
  elif [[ -z $command && $help != *"  $3 "[A-Z]* ]]; then
    words=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _gpugraph gpugraph gpugraphd
