// The bits in which two harts differ, while they are compared.
//
// SEC: synthesis must keep this apart, so that the tree behind it sees only zeros. Merged with that
// tree, or fed by one hart alone, its gates would combine the shares of a value.
(* keep_hierarchy *)
module difference #(
    parameter int Width = 32
) (
    input  logic             enable_i,
    input  logic [Width-1:0] a_i,
    input  logic [Width-1:0] b_i,
    output logic [Width-1:0] bits_o
);
  assign bits_o = (a_i ^ b_i) & {Width{enable_i}};
endmodule
