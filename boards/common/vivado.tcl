# Builds a board's bitstream: `vivado -mode batch -source vivado.tcl`, in a folder that
# `make bitstream` has filled. It writes outcome.json, and tessera.bit if timing is met.
# Up to 2023.2, Vivado has Tcl 8.5.

# Sets part, sources, parameters, defines, gadgets and inputs.
source settings.tcl
file delete tessera.bit outcome.json

proc fail {message} {
    puts "ERROR: $message"
    exit 1
}

proc repeated {option values} {
    set words {}
    foreach value $values {
        lappend words $option $value
    }
    return $words
}

proc slack {args} {
    get_property SLACK [get_timing_paths -max_paths 1 {*}$args]
}

proc used {report resource} {
    if {![regexp "\\| $resource\\*? +\\| +(\[0-9.\]+) " $report -> count]} {
        fail "the utilisation report does not count $resource"
    }
    return $count
}

read_verilog -sv $sources
read_xdc pins.xdc

# SEC: logic that is merged across modules, or two to a LUT, may join the shares of a value. The
# tops need one compilation unit, for the macros of chip.sv.
synth_design -top top -part $part -flatten_hierarchy none -no_lc -sfcu \
    {*}[repeated -generic $parameters] {*}[repeated -verilog_define $defines]

# SEC: the later steps optimise across every boundary that is not marked.
foreach gadget $gadgets {
    set domains [get_cells -quiet -hierarchical \
        -filter "REF_NAME == $gadget || ORIG_REF_NAME == $gadget"]
    if {[llength $domains] < 2} {
        fail "the domains of $gadget did not keep their hierarchy"
    }
    set_property DONT_TOUCH TRUE $domains
}

# The ring oscillators are loops on purpose, and what goes through them has no timing to meet.
set rings [get_pins -quiet -filter {DIRECTION == OUT} \
    -of_objects [get_cells -quiet -hierarchical -filter {NAME =~ *u_ring_lut*}]]
if {[llength $rings] == 0} {
    fail "the ring oscillators were optimised away"
}
set_property ALLOW_COMBINATORIAL_LOOPS TRUE [get_nets -of_objects $rings]
set_false_path -through $rings

opt_design
place_design
route_design
report_timing_summary -file timing.txt
report_utilization -file utilisation.txt

set clock [get_clocks -of_objects [get_pins u_chip/clk]]
set period [expr {[get_property PERIOD $clock] - [slack -setup -from $clock -to $clock]}]
set met [expr {[slack -setup] >= 0 && [slack -hold] >= 0}]
if {$met} {
    write_bitstream -force tessera.bit
}

set report [report_utilization -return_string]
set outcome [subst {{
    "inputs": "$inputs",
    "tools": {"vivado": "[version -short]"},
    "luts": [used $report "Slice LUTs"],
    "flip_flops": [used $report "Slice Registers"],
    "ram_blocks": [used $report "Block RAM Tile"],
    "dsps": [used $report DSPs],
    "fmax_mhz": [format %.2f [expr {1000.0 / $period}]],
    "timing_met": [expr {$met ? "true" : "false"}]
}}]
set file [open outcome.json w]
puts $file $outcome
close $file
