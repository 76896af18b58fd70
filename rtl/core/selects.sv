// The flip-flops that steer data through a lane. Each is worked out a cycle ahead.
//
// SEC: a select that is decoded in its own cycle glitches, and so shows words that it does not name.
// SEC: the lane has two slots, which take turns cycle by cycle. A slot's selects and words are zero
// in its idle cycle, so no gate of it sees two instructions.
module selects
  import core_pkg::*;
#(
    parameter int Slots = 2
) (
    input logic clk_i,
    input logic rst_i,

    // What the decode stage holds next, unless it is `emptied_i`
    input decoded_t next_i,
    input logic     emptied_i,

    // What it holds now, and what becomes of the stages
    input decoded_t decoded_i,
    input logic     is_wide_i,
    input logic     advance_i,
    input logic     issue_i,
    input logic     hold_i,
    input logic     retire_i,

    // A detached addition: whether its result issues now, and its register now and next
    input logic     collect_i,
    input reg_ref_t sum_rd_i,
    input reg_ref_t summing_i,

    output read_t    [1:0] read_o,
    output logic           waits_o,      // for a late result
    output logic           writes_o,     // the execute stage has a destination
    output execute_t [1:0] execute_o,
    output memory_t        memory_o,
    output writeback_t     writeback_o
);
  logic second_q, waits_q;
  logic [1:0] next_slot, waits;
  producer_t issuing, execute_rd_q;
  reg_ref_t memory_rd_q, writeback_rd_q;
  logic unused;

  assign unused = ^{next_i, decoded_i};
  assign next_slot = Slots == 1 || second_q ? 2'b01 : 2'b10;

  always_comb begin
    issuing = '{rd: decoded_i.rd, late: decoded_i.flow.late, masked: decoded_i.route.x};
    if (decoded_i.mask.detached) issuing.rd = '0;
  end

  // Decode stage. Whatever stops an instruction from issuing or retiring also empties this stage,
  // so the hazards need not wait to hear of that.
  read_t read[2], read_q[2];

  for (genvar port = 0; port < 2; port++) begin : g_port
    hazard u_hazard (
        .source_i   (port == 0 ? next_i.rs1 : next_i.rs2),
        .masked_i   (next_i.route.x),
        .constant_i (port == 1 && next_i.route.b_immediate),
        .slot_i     (next_slot),
        .summing_i,
        .execute_i  (hold_i ? execute_rd_q : advance_i ? issuing : '0),
        .memory_i   (hold_i ? '0 : execute_rd_q),
        .writeback_i(memory_rd_q),
        .written_i  (writeback_rd_q),
        .read_o     (read[port]),
        .waits_o    (waits[port])
    );

    always_ff @(posedge clk_i) read_q[port] <= emptied_i ? '0 : read[port];
    assign read_o[port] = read_q[port];
  end

  // Execute stage
  execute_t starting, execute, execute_q[2];

  always_comb begin
    starting = execute_selects(decoded_i.op, issuing, is_wide_i);
    if (is_wide_i && compose_pkg::crosses_lanes(decoded_i.op.alu)) starting.alu = '0;
  end

  assign execute = hold_i ? execute_q[0] | execute_q[1] : issue_i ? starting : '0;
  assign writes_o = execute_rd_q.rd.banks != 0;
  assign execute_o = {execute_q[1], execute_q[0]};

  // Memory and writeback stages
  memory_t memory_q;
  writeback_t writeback_q;
  logic [1:0] late_banks;
  logic [1:0][15:0] lines;

  assign lines = {16'(memory_rd_q.banks[1]), 16'(memory_rd_q.banks[0])} << memory_rd_q.pair;
  assign late_banks = execute_rd_q.rd.banks & {2{execute_rd_q.late && !hold_i}};

  always_ff @(posedge clk_i) begin
    second_q <= next_slot[1] && !rst_i;
    waits_q <= waits != 0 && !emptied_i;
    if (!hold_i) execute_rd_q <= collect_i ? {sum_rd_i, 2'b11} : issue_i ? issuing : '0;
    memory_rd_q <= retire_i && !rst_i ? execute_rd_q.rd : '0;
    writeback_rd_q <= memory_rd_q;

    memory_q.base_banks <= late_banks & {2{!execute_rd_q.masked}};
    for (int side = 0; side < 2; side++) writeback_q[side].keeps <= ~lines[side];
    for (int slot = 0; slot < 2; slot++) begin
      execute_q[slot] <= next_slot[slot] ? execute : '0;
      for (int side = 0; side < 2; side++) begin
        memory_q.late[side][slot] <= next_slot[slot] && late_banks[side];
        writeback_q[side].takes[slot] <= next_slot[slot] ? lines[side] : '0;
      end
    end
  end

  assign {waits_o, memory_o, writeback_o} = {waits_q, memory_q, writeback_q};

  `SEC_ASSERT(idle_slot_selects_nothing, Slots == 1 || execute_q[!second_q] == 0)
endmodule
