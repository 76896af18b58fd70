// Passes an operand to a unit only while that unit works.
//
// SEC: synthesis must keep this apart. It would move the gating behind the unit's first gates,
// which then combine the operands of every instruction.
(* keep_hierarchy *)
module operand_gate #(
    parameter int Width = 32
) (
    input  logic             enable_i,
    input  logic [Width-1:0] value_i,
    output logic [Width-1:0] value_o
);
  assign value_o = value_i & {Width{enable_i}};
endmodule
