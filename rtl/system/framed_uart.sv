// Stands between the SoC's UART and the pins. For an image that is loaded framed, it queues the
// host's bytes, and tells the host of each that the program takes. docs/hardware/boot.md has the
// protocol.
//
// The SoC's UART is then off the line and reads as empty, so this module adds to its answers.
module framed_uart
  import core_pkg::*;
#(
    parameter int ClocksPerBit = 4
) (
    input logic clk_i,
    input logic power_on_i,

    // Boot ROM. A reset ends both, but what is on its way to the host still goes out.
    input logic frame_input_i,
    input logic frame_output_i,

    // Data port
    input  access_t access_i,
    input  word_t   address_i,
    input  word_t   write_data_i,
    output word_t   read_data_o,

    // The SoC's UART
    output logic soc_rx_o,
    input  logic soc_tx_i,

    // Pins
    input  logic rx_i,
    output logic tx_o
);
  localparam word_t Data = 32'h1000_0000, Status = 32'h1000_0004;
  localparam logic [7:0] BeforeFiller = 8'ha7, RecordStart = 8'hf5, Receipt = 8'hf6, Literal = 8'hf7;
  localparam int QueueBits = 9;

  logic [7:0] queue_q[2**QueueBits];
  logic [QueueBits-1:0] write_q, read_q;
  logic [7:0] received, head_q, receipt_q, output_q, second_q, next;
  logic arrived, filler_q, push, waiting_q, offered, taken, written;
  logic has_receipt_q, has_output_q, has_second_q, reserved, busy, line, unused_bits;

  uart_rx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_rx (
      .clk_i,
      .rst_i  (power_on_i),
      .slow_i (1'b0),
      .rx_i,
      .valid_o(arrived),
      .data_o (received)
  );

  assign soc_rx_o = rx_i || frame_input_i;
  assign push = arrived && !filler_q && write_q + 1'b1 != read_q;
  // A receipt is pending for at least the cycle in which head_q and waiting_q are out of date.
  assign offered = waiting_q && !has_receipt_q;
  assign taken = offered && access_i.read && address_i[31:2] == Data[31:2];
  assign written = frame_output_i && access_i.write[0] && address_i[31:2] == Data[31:2];
  assign unused_bits = ^{access_i.write[3:1], address_i[1:0], write_data_i[31:8]};

  always_ff @(posedge clk_i) begin
    if (push) queue_q[write_q] <= received;
    head_q <= queue_q[read_q];
  end

  always_ff @(posedge clk_i) begin
    if (arrived) filler_q <= !filler_q && received == BeforeFiller;
    if (push) write_q <= write_q + 1'b1;
    if (taken) read_q <= read_q + 1'b1;
    waiting_q <= write_q != read_q;
    if (!frame_input_i) {filler_q, write_q, read_q, waiting_q} <= '0;

    read_data_o <= taken ? 32'(head_q) : '0;
    if (access_i.read && address_i[31:2] == Status[31:2]) begin
      read_data_o <= 32'({has_output_q, offered});
    end
  end

  assign reserved = output_q inside {RecordStart, Receipt, Literal};
  assign next = has_second_q ? second_q : has_receipt_q ? Receipt : reserved ? Literal : output_q;

  always_ff @(posedge clk_i) begin
    if (!busy) begin
      if (has_second_q) has_second_q <= 0;
      else if (has_receipt_q) {has_receipt_q, has_second_q, second_q} <= {2'b01, receipt_q};
      else if (has_output_q) {has_output_q, has_second_q, second_q} <= {1'b0, reserved, output_q};
    end
    if (taken) {has_receipt_q, receipt_q} <= {1'b1, head_q};
    if (written && !has_output_q) {has_output_q, output_q} <= {1'b1, write_data_i[7:0]};
    if (power_on_i) {has_receipt_q, has_output_q, has_second_q} <= '0;

    tx_o <= line && (soc_tx_i || frame_output_i);
  end

  uart_tx #(
      .ClocksPerBit(ClocksPerBit)
  ) u_tx (
      .clk_i,
      .rst_i (power_on_i),
      .slow_i(1'b0),
      .send_i(has_second_q || has_receipt_q || has_output_q),
      .data_i(next),
      .busy_o(busy),
      .tx_o  (line)
  );
endmodule
