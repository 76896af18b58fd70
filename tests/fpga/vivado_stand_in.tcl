# Stands in for Vivado: runs a script with commands that log their calls and refuse options that
# are not listed here. SLACK, DOMAINS and LUTS come from the environment.

set calls [open calls.txt w]

# Up to 2023.2, Vivado has Tcl 8.5, which lacks these.
foreach name {coroutine lmap tailcall throw try yield yieldto zlib} { rename $name {} }

proc command {name options body} {
    proc $name {args} [string map [list NAME_ $name OPTIONS_ $options BODY_ $body] {
        puts $::calls [list NAME_ {*}$args]
        foreach word $args {
            if {[regexp {^-[a-z]} $word] && $word ni {OPTIONS_}} { error "unknown option $word" }
        }
        BODY_
    }]
}

proc read_files {paths} {
    foreach path $paths { close [open $path] }
}

command read_verilog {-sv} { read_files [lindex $args end] }
command read_xdc {} { source [lindex $args end] }
command synth_design {-top -part -flatten_hierarchy -no_lc -sfcu -generic -verilog_define} {}
command create_clock {-name -period} {}
command set_property {-dict} {}
command set_false_path {-through} {}
command get_cells {-quiet -hierarchical -filter} { lrepeat $::env(DOMAINS) cell }
command get_pins {-quiet -filter -of_objects} { return pin }
command get_nets {-of_objects} { return net }
command get_clocks {-of_objects} { return clock }
command get_ports {} { return $args }
command get_timing_paths {-max_paths -setup -hold -from -to} { return path }
command get_property {} { dict get [list SLACK $::env(SLACK) PERIOD 25.0] [lindex $args 0] }
command report_timing_summary {-file} {}
command version {-short} { return stand-in }
command write_bitstream {-force} { file copy settings.tcl [lindex $args end] }
command report_utilization {-file -return_string} {
    return "| Slice LUTs*     | $::env(LUTS) | 0 |\n| Slice Registers | 20 | 0 |
            | Block RAM Tile  | 32.5 | 0 |\n| DSPs            |    4 | 0 |"
}
foreach name {current_design opt_design place_design route_design} { command $name {} {} }

source [lindex $argv [lsearch $argv -source]+1]
