// The pin that tells an oscilloscope when to record; drivers/trigger.h sets it.
module trigger (
    input logic clk_i,
    input logic rst_i,

    // Read data is zero in a cycle that follows no read.
    input  logic read_i,
    input  logic write_i,
    input  logic write_data_i,
    output logic read_data_o,

    output logic trigger_o
);
  always_ff @(posedge clk_i) begin
    read_data_o <= read_i && trigger_o;
    if (write_i) trigger_o <= write_data_i;
    if (rst_i) trigger_o <= 0;
  end
endmodule
