// An operand register of the base units: the one place where the two banks meet.
//
// SEC: the odd bank's word is still bit-reversed here and is turned round only after the register.
// While an Xmask instruction reads a pair, these gates therefore see bit i of share 0 beside bit
// 31 - i of share 1, and a glitch on the selects cannot join two shares of one bit.
module base_operand
  import core_pkg::*;
(
    input logic clk_i,

    input logic       hold_i,
    input logic [1:0] banks_i,
    input word_t      even_i,
    input word_t      odd_i,
    input word_t      constant_i,

    output word_t value_o
);
  word_t selected, value_q;
  logic reversed_q;

  assign selected = (even_i & {32{banks_i[0]}}) | (odd_i & {32{banks_i[1]}}) | constant_i;

  always_ff @(posedge clk_i) begin
    if (!hold_i) begin
      value_q <= selected;
      reversed_q <= banks_i[1];
    end
  end

  assign value_o = reversed_q ? mask_pkg::reversed(value_q) : value_q;

  `SEC_ASSERT(operand_takes_one_bank_at_most, banks_i != 2'b11)
  `SEC_ASSERT(odd_word_is_kept_reversed, $past(!hold_i && banks_i[1]) -> value_q == $past(odd_i))
endmodule
