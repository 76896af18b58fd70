// Tells the emulator when the program asks whether a byte has come, so that it can rest meanwhile.
module uart_watch (
    input logic clk_i,
    input logic polled_i
);
  import "DPI-C" function void emulator_polled();

  always_ff @(posedge clk_i) if (polled_i) emulator_polled();
endmodule

bind uart uart_watch u_watch (
    .clk_i,
    .polled_i(read_i && status_i)
);
