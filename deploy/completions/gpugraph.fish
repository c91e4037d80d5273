# Completes gpugraph and gpugraphd from their own help. Anything else is completed as a file.
function __gpugraph_words
    set -l words (commandline -opc)
    contains -- -- $words; and return
    set -l commands ($words[1] --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]\S*\) */\1\t/p')
    set -l command
    for word in $words[2..]
        if contains -- $word (string replace -r '\t.*' '' -- $commands)
            set command $word
            break
        end
    end
    if string match -q -- '-*' (commandline -ct)
        $words[1] $command --help 2>/dev/null | sed -nE 's/^ {2,10}(-., *)?(--[a-z0-9-]*)( \S+)* */\2\t/p'
    else if test -z "$command"
        string join \n -- $commands
    end
end

set -l program (basename (status filename) .fish)
complete -c $program -a '(__gpugraph_words)'
