// Lends the devices' port to one hart at a time: hart 0, unless another is waiting for its turn.
module device_switch
  import core_pkg::*;
#(
    parameter int Harts = 4
) (
    input logic clk_i,
    input logic rst_i,

    // Harts
    input  logic               blocked_i,            // hart 0's access is dropped
    input  access_t            access_i    [Harts],
    input  word_t              address_i   [Harts],
    input  word_t              write_data_i[Harts],
    output logic   [Harts-1:0] grant_o,
    output logic   [Harts-1:0] fault_o,
    output word_t              read_data_o [Harts],

    // Devices
    output access_t access_o,
    output word_t   address_o,
    output word_t   write_data_o,
    output logic    blocked_o,
    input  logic    grant_i,
    input  logic    fault_i,
    input  word_t   read_data_i
);
  localparam int Bits = $clog2(Harts);

  logic [Bits-1:0] owner_q, reader_q, next;

  always_comb begin
    next = '0;
    for (int ahead = Harts - 1; ahead > 0; ahead--) begin
      if (access_i[Bits'(owner_q+Bits'(ahead))] != 0) next = owner_q + Bits'(ahead);
    end
  end

  always_ff @(posedge clk_i) begin
    if (rst_i) owner_q <= '0;
    else if (grant_i || access_o == 0) owner_q <= next;
    reader_q <= owner_q;
  end

  assign access_o = access_i[owner_q];
  assign address_o = address_i[owner_q];
  // SEC: words on their way to RAM stay off this port.
  assign write_data_o = access_o.write != 0 ? write_data_i[owner_q] : '0;
  assign blocked_o = blocked_i && owner_q == 0;
  assign grant_o = Harts'(grant_i) << owner_q;
  assign fault_o = Harts'(fault_i) << owner_q;

  for (genvar hart = 0; hart < Harts; hart++) begin : g_hart
    assign read_data_o[hart] = reader_q == hart ? read_data_i : '0;
  end

  `SEC_ASSERT(devices_see_only_their_words, access_o.write == 0 -> write_data_o == 0)
endmodule
