// The OR of the words whose selects are set, of which there is at most one.
//
// SEC: a select that comes from a flip-flop, and stays zero, hides its word even from glitches. The
// inner nodes of a multiplexer tree would not, so synthesis must keep this apart.
(* keep_hierarchy *)
module word_select #(
    parameter int Words = 2,
    parameter int Width = 32
) (
    input  logic [Words-1:0]            select_i,
    input  logic [Words-1:0][Width-1:0] words_i,
    output logic [Width-1:0]            word_o
);
  always_comb begin
    word_o = '0;
    for (int i = 0; i < Words; i++) word_o |= words_i[i] & {Width{select_i[i]}};
  end
endmodule
