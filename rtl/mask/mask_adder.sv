// AND, addition and both conversions on Boolean shares: an iterated Kogge-Stone adder.
//
// Step 0 computes the generate bits x & y, which is all that an AND needs. Steps 1 to 5 combine
// carries over distances 1 to 16. To convert to arithmetic shares, it adds a random word r and
// opens the sum in step 6, which gives (x + r, r).
module mask_adder
  import mask_pkg::*;
(
    input logic clk_i,

    // Execute stage; the operation and the operands stay while busy_o is high.
    input  logic   and_i,
    input  logic   add_i,
    input  logic   to_arith_i,
    input  logic   invert_x_i,
    input  logic   invert_y_i,
    input  logic   invert_result_i,
    input  share_t x_i            [2],
    input  share_t y_i            [2],
    output logic   busy_o,

    // Memory stage
    output share_t late_result_o[2],

    // Random generator
    input  share_t     random_i      [RandomWords],
    output logic [1:0] random_words_o
);
  logic [6:1] step_q;  // one-hot
  logic first, carrying, and_done_q, add_done_q, converted_q, invert_q;

  assign first = (and_i || add_i) && step_q == 0;
  assign carrying = step_q[5:1] != 0;
  assign busy_o = add_i && !(to_arith_i ? step_q[6] : step_q[5]);
  assign random_words_o = carrying || (first && to_arith_i) ? 2'd3 : first ? 2'd2 : 2'd0;

  always_ff @(posedge clk_i) begin
    step_q <= busy_o ? {step_q[5:1], first} : '0;
    and_done_q <= and_i;
    add_done_q <= step_q[5] && !to_arith_i;
    converted_q <= step_q[6];
    invert_q <= invert_result_i && (and_i || step_q[5]);
  end

  share_t blind, fresh_generate, fresh_propagate, offset, offset_q;

  assign blind = random_i[0] & {32{first || carrying}};
  assign fresh_generate = random_i[1] & {32{first || carrying}};
  assign fresh_propagate = random_i[2] & {32{carrying}};

  // r belongs to domain 1. It is kept until the memory stage, where it becomes share 1.
  assign offset = !to_arith_i ? '0 : first ? random_i[2] : offset_q;
  always_ff @(posedge clk_i) offset_q <= offset;

  share_t blinded[2], result[2], opened_q[2];

  for (genvar d = 0; d < 2; d++) begin : g_domain
    share_t x, y, generated, sum;

    assign x = (x_i[d] ^ {32{d == 0 && invert_x_i}}) & {32{first || step_q[5]}};
    assign y = (d == 0 ? y_i[d] ^ {32{invert_y_i}} : y_i[d] | offset) & {32{first || step_q[5]}};

    mask_carry u_carry (
        .clk_i,
        .first_i          (first),
        .step_i           (step_q[5:1]),
        .x_i              (x),
        .y_i              (y),
        .blind_i          (blind),
        .fresh_generate_i (fresh_generate),
        .fresh_propagate_i(fresh_propagate),
        .blinded_o        (blinded[d]),
        .blinded_i        (blinded[1-d]),
        .generate_o       (generated),
        .sum_o            (sum)
    );

    assign result[d] = (generated & {32{and_done_q}}) | (sum & {32{add_done_q}});

    // SEC: the shares of x + r meet only after registers that hold nothing else, ever.
    always_ff @(posedge clk_i) opened_q[d] <= sum & {32{step_q[6]}};

    `SEC_ASSERT(only_a_conversion_is_opened, !$past(step_q[6]) -> opened_q[d] == 0)
    `SEC_ASSERT(idle_masked_adder_sees_zero, !and_i && !add_i && step_q == 0 -> {x, y} == 0)
  end

  share_t opened;
  assign opened = opened_q[0] ^ opened_q[1];
  assign late_result_o[0] = (result[0] ^ {32{invert_q}}) | opened;
  assign late_result_o[1] = result[1] | (offset_q & {32{converted_q}});
endmodule
