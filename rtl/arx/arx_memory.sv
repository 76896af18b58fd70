// A block RAM with one port for writing and one for reading. Reads take a cycle.
module arx_memory #(
    parameter int AddressBits = 7
) (
    input logic clk_i,

    input logic                   write_i,
    input logic [AddressBits-1:0] write_address_i,
    input logic [           31:0] write_data_i,

    input  logic [AddressBits-1:0] read_address_i,
    output logic [           31:0] read_data_o
);
  // The element never uses a word that it read while it was being written.
  (* no_rw_check, ram_style = "block" *) logic [31:0] cells_q[2**AddressBits];

  always_ff @(posedge clk_i) begin
    if (write_i) cells_q[write_address_i] <= write_data_i;
    read_data_o <= cells_q[read_address_i];
  end
endmodule
