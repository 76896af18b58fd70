// The operand registers of the base units for one port, where the two banks meet.
//
// SEC: a result that is not yet in a flip-flop shows all that it is made of, and RAM's output shows
// the neighbouring loads. Both therefore bypass the banks' ports, which the neighbouring
// instructions use, and enter the one slot that needs them.
module base_operand
  import core_pkg::*;
#(
    parameter int Slots = 2
) (
    input logic clk_i,

    input logic        hold_i,
    input logic  [1:0] banks_i,
    input take_t [1:0] take_i,
    input word_t       even_i,
    input word_t       odd_i,
    input slots_t      execute_i,
    input word_t       late_i,
    input word_t       constant_i,

    output slots_t value_o
);
  word_t port, value_q[2];
  slots_t selected;

  word_select u_banks (
      .select_i(banks_i),
      .words_i ({odd_i, even_i}),
      .word_o  (port)
  );

  for (genvar slot = 0; slot < 2; slot++) begin : g_slot
    localparam int Previous = (slot + 1) % Slots;

    word_t taken;

    word_select #(3) u_take (
        .select_i({take_i[slot].port, take_i[slot].execute, take_i[slot].late}),
        .words_i ({port, execute_i[slot], late_i}),
        .word_o  (taken)
    );

    assign selected[slot] = taken | (constant_i & {32{take_i[slot].constant}});

    always_ff @(posedge clk_i) begin
      value_q[slot] <= slot >= Slots ? '0 : hold_i ? value_q[Previous] : selected[Previous];
    end

    assign value_o[slot] = value_q[slot];
  end

  `SEC_ASSERT(operand_takes_one_bank_at_most, banks_i != 2'b11)
  `SEC_ASSERT(operand_takes_one_word_at_most, $onehot0(take_i))
endmodule
