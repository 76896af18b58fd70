# Prints the FILES, the prerequisites in some dependency files, and every place where a new file
# would hide one of those from the COMMAND that searched for them.

function show(path) {
    if (path !~ /^\/dev\// && !shown[path]++) print (path ~ /^[-(!]/ ? "./" : "") path
}

# What a source asks for with __has_include is in no dependency file while it is absent.
function note_optional(source,    line) {
    while ((getline line < source) > 0)
        while (match(line, /__has_include *\( *["<][^">]+/)) {
            name = substr(line, RSTART, RLENGTH)
            line = substr(line, RSTART + RLENGTH)
            sub(/^[^"<]*./, "", name)
            names[name]
        }
    close(source)
}

{
    sub(/\\$/, "")
    gsub(/\\ /, "\001"); gsub(/\\#/, "#"); gsub(/\$\$/, "$")
    for (i = 1; i <= NF; i++) if ($i !~ /:$/) { path = $i; gsub(/\001/, " ", path); read[path] }
}

END {
    for (i = split(ENVIRON["FILES"], words, " "); i; i--) show(words[i])

    searched[""]
    command = ENVIRON["COMMAND"]
    gsub(/[,"']/, " ", command)
    while (match(command, / -(I|L|iquote|isystem|idirafter) *[^ ]+/)) {
        folder = substr(command, RSTART, RLENGTH)
        command = substr(command, RSTART + RLENGTH)
        sub(/^ -(I|L|iquote|isystem|idirafter) */, "", folder); sub(/\/*$/, "/", folder)
        searched[folder]
    }
    for (path in read) {
        show(path)
        folder = path
        sub(/[^\/]*$/, "", folder)
        if (path ~ /^\/usr\//) system_folders[folder]
        else if (path !~ /\.o$/) searched[folder]
        if (path !~ /^\/usr\// && path ~ /\.[chS]$/) note_optional(path)
    }
    for (path in read) if (path !~ /\.o$/) {
        for (folder in searched) note_name(path, folder)
        for (folder in system_folders) note_name(path, folder)
    }
    for (folder in searched) for (name in names) show(folder name)
}

function note_name(path, folder) {
    if (folder != "" && index(path, folder) == 1) names[substr(path, length(folder) + 1)]
}
