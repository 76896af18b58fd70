# Turns lines of four bytes in hex, the lowest first, into the ROM's module.
{ words = words (NR > 1 ? ",\n" : "") "    32'h" $4 $3 $2 $1 }

END {
  print "// Generated from bsp/boot/rom.S."
  print "module boot_contents ("
  print "    input  logic        clk_i,"
  print "    input  logic [ 8:0] fetch_address_i,"
  print "    output logic [31:0] instruction_o,"
  print "    input  logic [ 8:0] address_i,"
  print "    output logic [31:0] read_data_o"
  print ");"
  print "  logic [31:0] words[512];"
  print "  initial words = '{\n" words "\n  };"
  print "  always_ff @(posedge clk_i) instruction_o <= words[fetch_address_i];"
  print "  always_ff @(posedge clk_i) read_data_o <= words[address_i];"
  print "endmodule"
}
