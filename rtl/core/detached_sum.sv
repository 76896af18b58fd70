// Keeps track of a masked addition that has retired and is still adding.
//
// Other instructions go on, unless they need the adder, its random words or its register. When the
// sum is due, it takes the place of one of them, as a late result that no flush can squash.
module detached_sum
  import core_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // Decode stage
    input  decoded_t decoded_i,
    input  logic     advance_i,
    input  logic     issue_i,
    output logic     waits_o,

    // Execute stage
    input logic busy_i,
    input logic due_i,

    output logic     collect_o,  // the sum enters the execute stage next
    output reg_ref_t rd_o,
    output reg_ref_t next_rd_o   // for the hazards of the next cycle
);
  reg_ref_t rd_q;
  logic overdue_q, due, conflicts, unused;

  assign unused = ^decoded_i;
  assign due = due_i || overdue_q;
  assign collect_o = due && !busy_i && !rst_i;

  // SEC: no random word has two users. A CSR instruction may turn the masks off, or end a timing.
  assign conflicts = decoded_i.mask.bool_and || decoded_i.mask.bool_add || decoded_i.mask.field_mul
      || decoded_i.op.fused || decoded_i.op.csr
      || (decoded_i.rd.banks != 0 && decoded_i.rd.pair == rd_q.pair);
  assign waits_o = due || (rd_q.banks != 0 && conflicts);

  always_ff @(posedge clk_i) begin
    overdue_q <= due && busy_i && !rst_i;
    if (rst_i || collect_o) rd_q <= '0;
    else if (issue_i && decoded_i.mask.detached) rd_q <= decoded_i.rd;
  end

  assign rd_o = rd_q;
  assign next_rd_o = advance_i && decoded_i.mask.detached ? decoded_i.rd : rd_q;
endmodule
