// The decoder and the masked ALU under an endless stream of arbitrary words, operands and random
// bits. It asserts what all Xmask proofs need: legality, registers, timing and the operands held.
module xmask_stream
  import core_pkg::*;
  import mask_pkg::*;
  import xmask_pkg::*;
#(
    parameter bit Second = 1
) (
    input logic clk_i,

    // Decode stage: a word, and the pairs that its rs1 and rs2 fields lie in
    input word_t        word_i,
    input share_t [1:0] x_i,
    input share_t [1:0] y_i,
    input share_t [3:0] random_i,
    input logic         stall_i,   // another unit keeps the execute stage

    // Execute stage
    output xmask_e       kind_o,
    output word_t        word_o,
    output logic   [2:0] cycle_o,
    output share_t [1:0] x_o,
    output share_t [1:0] y_o,
    output share_t [1:0] z_o,
    output word_t        plain_o,

    // The adder's step, if any. In step 6 it has the sum.
    output logic   [2:0] step_o,
    output logic         begins_o,

    // Memory stage
    output xmask_e       late_kind_o,
    output share_t [1:0] late_z_o
);
  // Only these start with a value. The word 0 is a bubble, as after a reset.
  word_t word_q = '0;
  logic [2:0] cycle_q = '0;
  logic started_q = 0, collect_q = 0;
  xmask_e late_kind_q = None, detached_q = None;
  logic [2:0] step_q;

  decoded_t issuing, executing;
  word_t immediate;
  mask_op_t op;
  logic busy, alu_busy, due, waits, collect, issue;

  lone_decoder #(Second) u_issuing (
      .word_i,
      .decoded_o  (issuing),
      .immediate_o()
  );

  lone_decoder #(Second) u_executing (
      .word_i     (word_q),
      .decoded_o  (executing),
      .immediate_o(immediate)
  );

  // What the register file delivers, as registers.sv proves. x0 is zero, and so is a bank not read.
  function automatic share_t [1:0] held(logic [3:0] pair, share_t [1:0] shares);
    return {shares[1], pair == 0 ? 32'b0 : shares[0]};
  endfunction

  function automatic share_t port(reg_ref_t source, logic [3:0] rs1, share_t x, share_t y, int d);
    return !source.banks[d] ? '0 : source.pair == rs1 ? x : y;
  endfunction

  share_t [1:0] x, y, a, b, held_a, held_b;
  share_t port_a[2], port_b[2], random[RandomWords], z[2], late_z[2];
  route_t route;

  assign x = held(word_i[19:16], x_i);
  assign y = word_i[24:21] == word_i[19:16] ? x : held(word_i[24:21], y_i);
  assign busy = alu_busy || (stall_i && started_q && kind_o == None && !collect_q);
  assign issue = !busy && !(started_q ? waits : issuing.mask.detached);
  assign route = issue ? issuing.route : '0;
  assign random = '{random_i[0], random_i[1], random_i[2], random_i[3]};

  always_comb begin
    op = executing.mask;
    op.collect = collect_q;
  end

  detached_sum u_sum (
      .clk_i,
      .rst_i    (!started_q),
      .decoded_i(issuing),
      .advance_i(issue),
      .issue_i  (issue),
      .waits_o  (waits),
      .busy_i   (busy),
      .due_i    (due),
      .collect_o(collect),
      .rd_o     (),
      .next_rd_o()
  );

  for (genvar d = 0; d < 2; d++) begin : g_share
    assign a[d] = port(issuing.rs1, word_i[19:16], x[d], y[d], d);
    assign b[d] = port(issuing.rs2, word_i[19:16], x[d], y[d], d);
    assign held_a[d] = port(executing.rs1, word_q[19:16], x_o[d], y_o[d], d);
    assign held_b[d] = port(executing.rs2, word_q[19:16], x_o[d], y_o[d], d);
    assign port_a[d] = a[d];
    assign port_b[d] = b[d];
    assign z_o[d] = z[d];
    assign late_z_o[d] = late_z[d];
  end

  mask_alu #(
      .Second(Second)
  ) u_alu (
      .clk_i,
      .rst_i         (!started_q),
      .hold_i        (alu_busy),
      .take_x_i      (route.x),
      .take_y_i      (route.y),
      .take_matrix_i (route.matrix),
      .take_square_i (route.square_matrix),
      .x_i           (port_a),
      .y_i           (port_b),
      .op_i          (op),
      .distance_i    (immediate[4:0]),
      .busy_o        (alu_busy),
      .due_o         (due),
      .result_o      (z),
      .late_result_o (late_z),
      .random_i      (random),
      .random_words_o()
  );

  alu u_base_alu (
      .op_i    (alu_selects(executing.op.alu)),
      .a_i     (held_a[0] | held_a[1]),
      .b_i     (held_b[0] | held_b[1]),
      .result_o(plain_o),
      .equal_o (),
      .less_o  ()
  );

  logic detaches, pending;

  assign kind_o = instruction(word_q, Second);
  assign detaches = Second && is_sum(kind_o);
  assign pending = detached_q != None;
  assign begins_o = is_sum(kind_o) ? cycle_q == 0 : kind_o == B2a && cycle_q == 1;
  assign step_o = pending ? step_q : kind_o == B2a ? cycle_q : kind_o inside {BAdd2, BSub2} ? 2
      : is_sum(kind_o) ? cycle_q + 1 : 0;

  always_ff @(posedge clk_i) begin
    if (!busy) {word_q, x_o, y_o} <= issue ? {word_i, x, y} : '0;
    cycle_q <= alu_busy ? cycle_q + 1 : '0;
    collect_q <= collect;
    step_q <= step_o == 6 ? 6 : step_o + 1;
    detached_q <= detaches ? kind_o : collect_q ? None : detached_q;
    late_kind_q <= collect_q ? detached_q : busy || detaches ? None : kind_o;
    started_q <= 1;
  end

  assign {word_o, cycle_o} = {word_q, cycle_q};
  assign late_kind_o = late_kind_q;

  logic unmasks;
  assign unmasks = kind_o inside {BUnmask, AUnmask};

  always_comb begin
    if (word_q[6:0] == 7'h5b) legal : assert (executing.flow.trap == (kind_o == None));
    if (kind_o != None) begin
      destination :
      assert (executing.rd == (unmasks ? single(word_q[11:7]) : paired(word_q[11:8])));
      first_source : assert (executing.rs1 == '0 || executing.rs1.pair == word_q[19:16]);
      second_source :
      assert (executing.rs2 == '0 || executing.rs2.pair == word_q[19:16]
          || executing.rs2.pair == word_q[24:21]);
      lateness : assert (executing.flow.late == is_late(kind_o));
      unit : assert (executing.route.x == !unmasks);
    end
    duration : assert (cycle_q < cycles(kind_o, Second));
    if (!started_q) begin
      bubble : assert (word_q == 0 && late_kind_q == None && !pending && !collect_q);
    end else begin
      step :
      assert (u_alu.u_adder.step_q == (begins_o || (pending && step_o == 6) ? '0 : 5'(7'b1 << step_o >> 2)));
      drawn : assert (u_alu.u_adder.drawn_q == (kind_o == B2a && cycle_q == 1));
      detached :
      assert ({u_alu.u_adder.detached_q, u_alu.u_adder.waits_q} == {pending, pending && step_q == 6});
      awaited : assert ((u_sum.rd_q.banks != 0) == (detaches || (pending && !collect_q)));
      overdue : assert (u_sum.overdue_q == (pending && step_q >= 5 && !collect_q));
      if (collect_q) collected : assert (pending && step_q >= 5 && word_q == 0);
      if (pending) begin
        alone : assert (Second && is_sum(detached_q) && !is_late(kind_o) && step_q inside {[2 : 6]});
        sign : assert (u_alu.u_adder.subtracts_q == detached_q inside {BSub, BSub2, A2b});
      end
      timing : assert (alu_busy == (cycle_q + 1 < cycles(kind_o, Second)));
      x0 : assert ({x_o, y_o} == {held(word_q[19:16], x_o), held(word_q[24:21], y_o)});
      same_pair : assert (word_q[24:21] != word_q[19:16] || x_o == y_o);
      held_x : assert ({u_alu.g_domain[1].x_q, u_alu.g_domain[0].x_q}
          == (executing.route.x ? held_a : '0));
      held_y : assert ({u_alu.y[1], u_alu.y[0]} == (executing.route.y ? held_b : '0));
      held_matrix :
      assert ({u_alu.matrix[1], u_alu.matrix[0]}
          == (kind_o == FAff ? y_o : kind_o == FSqr ? SquareMatrix : '0));
    end
  end
endmodule
