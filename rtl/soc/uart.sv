// The UART's two registers; bsp/uart.h describes them.
module uart
  import core_pkg::*;
#(
    parameter int ClocksPerBit = 4
) (
    input logic clk_i,
    input logic rst_i,

    // Bus
    input  logic       read_i,
    input  logic       write_i,
    input  logic       status_i,      // selects the status register, not the data register
    input  logic [7:0] write_data_i,
    output word_t      read_data_o,

    // Pins
    input  logic rx_i,
    output logic tx_o
);
  logic sending, arrived, full_q, overrun_q, slow_q, taken;
  logic [7:0] received, received_q;

  uart_tx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_tx (
      .clk_i,
      .rst_i,
      .slow_i(slow_q),
      .send_i(write_i && !status_i),
      .data_i(write_data_i),
      .busy_o(sending),
      .tx_o
  );

  uart_rx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_rx (
      .clk_i,
      .rst_i,
      .slow_i (slow_q),
      .rx_i,
      .valid_o(arrived),
      .data_o (received)
  );

  assign taken = read_i && !status_i;

  always_ff @(posedge clk_i) begin
    // An empty UART reads as zero, which rtl/system/framed_uart.sv relies on.
    if (rst_i || taken || arrived) received_q <= arrived && !rst_i ? received : '0;
    full_q <= !rst_i && (arrived || (full_q && !taken));
    overrun_q <= !rst_i && !taken && (overrun_q || (arrived && full_q));
    slow_q <= !rst_i && (write_i && status_i ? write_data_i[3] : slow_q);
    read_data_o <= !read_i ? '0
        : status_i ? 32'({slow_q, overrun_q, sending, full_q}) : 32'(received_q);
  end
endmodule
