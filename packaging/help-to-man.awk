# Turns the option list of a --help text into roff, for the OPTIONS section of a manual page.
#
# An indented line that starts with a dash opens an option, and deeper lines continue it. Before the first
# option, all is dropped but its heading: a line that ends in a colon.

function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

{
    indent = match($0, /[^ ]/) - 1
    text = substr($0, indent + 1)
}

text == "" {
    in_option = 0
    next
}

in_option && indent > option_indent + 4 {
    print escaped(text)
    next
}

indent > 0 && text ~ /^--?[A-Za-z]/ {
    if (heading != "")
        print ".SS " escaped(toupper(substr(heading, 1, 1)) substr(heading, 2))
    heading = ""
    match(text, /^(-[^ ]+( [A-Z]+)?, )*-[^ ]+( [A-Z][A-Z]+)?/)
    print ".TP\n\\fB" escaped(substr(text, 1, RLENGTH)) "\\fR"
    text = substr(text, RLENGTH + 1)
    sub(/^ +/, "", text)
    if (text != "")
        print escaped(text)
    in_option = seen_option = 1
    option_indent = indent
    next
}

text ~ /:$/ {
    heading = substr(text, 1, length(text) - 1)
    in_option = 0
    next
}

seen_option {
    if (heading != "")
        print ".SS " escaped(heading)
    heading = ""
    print (indent > 0 ? ".br\n" : in_paragraph == NR - 1 ? "" : ".PP\n") escaped(text)
    in_paragraph = NR
    in_option = 0
}
