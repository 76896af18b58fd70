// The ARX element's ring of instructions: the bus fills it, and a program follows behind.
module arx_sequencer
  import arx_pkg::*;
(
    input logic clk_i,
    input logic clear_i,

    // Registers
    input  logic                 start_i,
    input  logic                 seek_i,
    input  logic                 load_i,
    input  logic          [31:0] write_data_i,
    output ring_address_t        load_address_o,
    output ring_address_t        room_o,
    output ring_address_t        pc_o,            // of the last word fetched
    output logic                 active_o,
    output logic                 illegal_o,

    // Datapath
    output logic         issue_o,
    output instruction_t instruction_o
);
  localparam logic [31:0] Halt = 1;

  ring_address_t next_q, pc_q, load_q;
  logic active_q, fetched_q, fetch, legal, stop;

  always_comb begin
    case (instruction_o.lanes)
      Lanes16: legal = instruction_o.rotation[5:4] == 0;
      Lanes32: legal = !instruction_o.rotation[5];
      Lanes64: legal = 1;
      default: legal = 0;
    endcase
    if (!(instruction_o.operation inside {OpAdd, OpSub, OpXor, OpAnd, OpOr})) legal = 0;
  end

  assign issue_o = fetched_q && legal;
  assign stop = fetched_q && !legal;
  assign illegal_o = stop && instruction_o != Halt;
  assign fetch = active_q && !stop && next_q != load_q;
  // One word stays free, so that a full ring does not look empty.
  assign room_o = active_q ? next_q + ~load_q : '1;
  assign load_address_o = load_q;
  assign pc_o = pc_q;
  assign active_o = active_q;

  always_ff @(posedge clk_i) begin
    fetched_q <= fetch;
    if (fetch) {pc_q, next_q} <= {next_q, next_q + 1'b1};
    if (stop) active_q <= 0;
    if (start_i) {active_q, next_q} <= {1'b1, write_data_i[9:0]};
    if (load_i) load_q <= load_q + 1'b1;
    if (seek_i) load_q <= write_data_i[9:0];
    if (clear_i) {active_q, fetched_q, load_q} <= '0;
  end

  arx_memory #(
      .AddressBits($bits(ring_address_t))
  ) u_ring (
      .clk_i,
      .write_i        (load_i),
      .write_address_i(load_q),
      .write_data_i,
      .read_address_i (next_q),
      .read_data_o    (instruction_o)
  );
endmodule
