// AND, addition and both conversions on Boolean shares: an iterated Kogge-Stone adder.
//
// Steps 1 to 5 combine carries over distances 1 to 16, and an AND is one step of the same gates. To
// convert to arithmetic shares, it draws a random word r before them, and opens x + r in step 6.
//
// A detached addition is in the execute stage for its first step only. Its sum comes a cycle after
// `collect`, which may be in the last step or at any time after it.
module mask_adder
  import mask_pkg::*;
#(
    parameter bit Second = 1
) (
    input logic clk_i,
    input logic rst_i,

    // Execute stage; the operation and the operands stay while busy_o is high.
    input  mask_op_t op_i,
    input  share_t   x_i[2],  // already inverted, if the operation says so
    input  share_t   y_i[2],
    output logic     busy_o,
    output logic     due_o,   // a detached addition has its last step next

    // Memory stage
    output share_t late_result_o[2],

    // Random generator
    input  share_t      random_i      [RandomWords],
    output word_count_t random_words_o
);
  logic [6:2] step_q;  // one-hot
  logic [2:1] begins;
  logic draws, drawn_q, carrying, goes_on, done, unused;
  logic and_done_q, add_done_q, converted_q, invert_q;
  logic detaches, detached, detached_q, subtracts_q, waits_q, collects;

  assign unused = ^{op_i, random_i[LastWord]};
  assign {detaches, collects} = Second ? {op_i.detached, op_i.collect} : '0;
  assign detached = detaches || detached_q;

  assign draws = op_i.to_arith && !drawn_q && step_q == 0;
  assign begins = 2'(op_i.bool_add && !draws && step_q == 0) << (Second && op_i.halves);
  assign carrying = begins != 0 || step_q[5:2] != 0;
  assign busy_o = op_i.bool_add && !detaches && !(op_i.to_arith ? step_q[6] : step_q[5]);
  assign goes_on = !rst_i && (busy_o || detached);
  assign due_o = detached_q && step_q[4];
  assign done = collects || (step_q[5] && !op_i.to_arith && !detached_q);
  assign random_words_o = carrying ? 3'd3 : op_i.bool_and ? 3'd2 : 3'(draws);

  always_ff @(posedge clk_i) begin
    drawn_q <= draws && goes_on;
    step_q <= goes_on ? {step_q[5] && busy_o, step_q[4:3], step_q[2] || begins[2], begins[1]} : '0;
    detached_q <= detached && !collects && !rst_i;
    waits_q <= detached_q && (step_q[5] || waits_q) && !collects && !rst_i;
    if (detaches) subtracts_q <= op_i.invert_result;

    and_done_q <= op_i.bool_and;
    add_done_q <= done;
    converted_q <= step_q[6];
    invert_q <= collects ? subtracts_q : op_i.invert_result && (op_i.bool_and || done);
  end

  share_t blind, fresh_generate, fresh_propagate, offset, offset_q;

  assign blind = random_i[0] & {32{carrying || op_i.bool_and}};
  assign fresh_generate = random_i[1] & {32{carrying || op_i.bool_and}};
  assign fresh_propagate = random_i[2] & {32{carrying}};

  // r belongs to domain 1. It is kept until the memory stage, where it becomes share 1.
  assign offset = offset_q & {32{op_i.to_arith}};
  always_ff @(posedge clk_i) offset_q <= draws ? random_i[2] : offset;

  share_t blinded[2], result[2], opened_q[2];

  for (genvar d = 0; d < 2; d++) begin : g_domain
    share_t generated, sum;

    mask_carry #(
        .Second(Second)
    ) u_carry (
        .clk_i,
        .and_i            (op_i.bool_and),
        .begin_i          (begins),
        .step_i           (step_q[5:2]),
        .wait_i           (waits_q),
        .x_i              (x_i[d]),
        .y_i              (d == 0 ? y_i[d] ^ {32{op_i.invert_y}} : y_i[d] | offset),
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
    `SEC_ASSERT(idle_masked_adder_holds_zero,
                $past(!op_i.bool_and && !carrying && !waits_q) -> {generated, sum} == 0)
  end

  share_t opened;
  assign opened = opened_q[0] ^ opened_q[1];
  assign late_result_o[0] = (result[0] ^ {32{invert_q}}) | opened;
  assign late_result_o[1] = result[1] | (offset_q & {32{converted_q}});

  `SEC_ASSERT(random_words_have_one_user,
              detached_q -> !op_i.bool_and && !op_i.bool_add && !op_i.field_mul)
endmodule
