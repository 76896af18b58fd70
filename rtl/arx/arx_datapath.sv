// The ARX element's data memory and its pipeline. An instruction addresses the memory in the cycle
// in which it is issued, gathers its operands in the next, and executes and writes in the third.
module arx_datapath
  import arx_pkg::*;
(
    input logic clk_i,
    input logic flush_i,

    // Sequencer
    input  logic         issue_i,
    input  instruction_t instruction_i,
    output logic         busy_o,

    // The bus, which has the memory unless running_i. Reads take a cycle.
    input  logic        running_i,
    input  logic        write_i,
    input  logic [ 7:0] half_i,
    input  logic [31:0] write_data_i,
    output logic [31:0] read_data_o
);
  operation_e operation_q;
  lanes_e lanes_q;
  logic [5:0] rotation_q;
  logic gather_q, execute_q, high_q;
  data_address_t gather_destination_q, execute_destination_q, source[2];
  data_t stored[2], operand[2], unrotated, result, result_q;

  always_ff @(posedge clk_i) begin
    {gather_q, execute_q} <= flush_i ? '0 : {issue_i, gather_q};
    operation_q <= instruction_i.operation;
    lanes_q <= instruction_i.lanes;
    rotation_q <= instruction_i.rotation;
    gather_destination_q <= instruction_i.destination;
    execute_destination_q <= gather_destination_q;
    result_q <= result;
    high_q <= half_i[0];
  end

  assign busy_o = gather_q || execute_q;
  assign source[0] = running_i ? instruction_i.a : half_i[7:1];
  assign source[1] = instruction_i.b;
  assign read_data_o = stored[0][32*high_q+:32];

  // Each operand has a copy of the memory, and takes the two newest results past it.
  for (genvar i = 0; i < 2; i++) begin : g_operand
    data_address_t wanted;
    data_t older;
    logic last_q, last_but_one_q;

    assign wanted = i == 0 ? instruction_i.a : instruction_i.b;
    always_ff @(posedge clk_i) begin
      last_q <= gather_q && wanted == gather_destination_q;
      last_but_one_q <= execute_q && wanted == execute_destination_q;
    end
    assign operand[i] = last_q ? result : older;

    arx_mux u_older (
        .select_i({64{last_but_one_q}}),
        .zero_i  (stored[i]),
        .one_i   (result_q),
        .data_o  (older)
    );

    for (genvar half = 0; half < 2; half++) begin : g_half
      arx_memory u_memory (
          .clk_i,
          .write_i        (execute_q || (write_i && half_i[0] == half)),
          .write_address_i(execute_q ? execute_destination_q : half_i[7:1]),
          .write_data_i   (execute_q ? result[32*half+:32] : write_data_i),
          .read_address_i (source[i]),
          .read_data_o    (stored[i][32*half+:32])
      );
    end
  end

  arx_alu u_alu (
      .clk_i,
      .operation_i(operation_q),
      .lanes_i    (lanes_q),
      .a_i        (operand[0]),
      .b_i        (operand[1]),
      .result_o   (unrotated)
  );

  arx_rotator u_rotator (
      .clk_i,
      .lanes_i (lanes_q),
      .amount_i(rotation_q),
      .data_i  (unrotated),
      .data_o  (result)
  );
endmodule
