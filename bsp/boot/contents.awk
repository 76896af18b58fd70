# Turns lines of four bytes in hex, the lowest first, into the ROM's module.
# Vivado's template for a memory's contents (UG901) assigns one word at a time.
{ words = words "    words[" NR - 1 "] = 32'h" $4 $3 $2 $1 ";\n" }

END {
  print "// Generated from bsp/boot/rom.S."
  print "module boot_contents ("
  print "    input  logic        clk_i,"
  print "    input  logic [ 8:0] fetch_address_i,"
  print "    output logic [31:0] instruction_o,"
  print "    input  logic [ 8:0] address_i,"
  print "    output logic [31:0] read_data_o"
  print ");"
  print "  (* rom_style = \"block\" *) logic [31:0] words[512];"
  print "  initial begin\n" words "  end"
  print "  always_ff @(posedge clk_i) instruction_o <= words[fetch_address_i];"
  print "  always_ff @(posedge clk_i) read_data_o <= words[address_i];"
  print "endmodule"
}
