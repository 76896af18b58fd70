# Verilator 5.006 registers and resets a public genvar, for which it declares no storage.
# Given the model's header and then a source, this prints the source without those lines.
function member() {
    return match($0, /board__DOT__[A-Za-z0-9_]+/) ? substr($0, RSTART, RLENGTH) : ""
}
FNR == NR { declared[member()] = 1; next }
!/varInsert\(.*&\(TOP\.|^ *vlSelf->[A-Za-z0-9_]+ = 0;$/ || member() in declared
