// Where a program says that it has ended, and with which status.
module exit_register (
    input logic clk_i,
    input logic rst_i,

    input logic       write_i,
    input logic [7:0] write_data_i,

    output logic       exited_o,
    output logic [7:0] exit_code_o
);
  always_ff @(posedge clk_i) begin
    if (write_i) {exited_o, exit_code_o} <= {1'b1, write_data_i};
    if (rst_i) {exited_o, exit_code_o} <= '0;
  end
endmodule
