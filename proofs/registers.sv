// A register reads back what was last written, on the whole core, under any instructions, stalls,
// traps and resets. The solver chooses the register; a model beside the core keeps its value.
module registers
  import core_pkg::*;
  import mask_pkg::*;
#(
    `CONFIG_PARAMETERS,
    parameter bit Debug = 0
) (
    input logic        clk_i,
    input logic        rst_i,
    input word_t       instruction_i,
    input logic        fetch_fault_i,
    input logic        grant_i,
    input logic        access_fault_i,
    input word_t       read_data_i,
    input logic        halt_i,
    input logic        seed_valid_i,
    input logic [79:0] seed_i,
    input logic        seed_failed_i
);
  localparam config_pkg::config_t Config = `CONFIG_FROM_PARAMETERS(Debug, 1'b0);

  logic started_q = 0, known_q = 0, rst, was_reset_q, was_read_q;
  access_t access;

  assign rst = rst_i || !started_q;

  core #(
      .Config(Config)
  ) u_core (
      .rst_i                (rst),
      .access_o             (access),
      .read_data_i          (was_read_q ? read_data_i : '0),
      .cluster_status_i     ('0),
      .wide_i               ('0),
      .leader_state_i       ('0),
      .leader_events_i      ('0),
      .leader_command_i     ('0),
      .leader_late_command_i('0),
      .leader_random_i      ('0),
      .fetch_address_o      (),
      .address_o            (),
      .write_data_o         (),
      .debug_mode_o         (),
      .masks_off_o          (),
      .hart_state_o         (),
      .events_o             (),
      .command_o            (),
      .late_command_o       (),
      .random_o             (),
      .operands_o           (),
      .results_o            (),
      .*
  );

  logic [4:0] watched_q;
  logic side;
  assign side = watched_q[0];

  function automatic logic names(reg_ref_t reference);
    return reference.pair == watched_q[4:1] && reference.banks[side];
  endfunction

  // The slot whose turn it is, and the instructions in the last three stages. A result goes on to
  // the other slot even if a reset starts the turns again.
  logic slot, other_q;
  producer_t executing;
  reg_ref_t sum_rd, memory_rd, writeback_rd;

  assign slot = u_core.u_control.u_selects.second_q;
  assign executing = u_core.u_control.u_selects.execute_rd_q;
  assign sum_rd = u_core.u_control.sum_rd;
  assign memory_rd = u_core.u_control.u_selects.memory_rd_q;
  assign writeback_rd = u_core.u_control.u_selects.writeback_rd_q;

  // The model: a retiring instruction writes its result at once, or a cycle later if it is late.
  // A detached addition writes when its sum is collected, and nothing uses its register until then.
  word_t value_q, value, newest, result, late_result;
  logic writes, late, awaited_q, known, collecting;

  assign result = 
      side ? u_core.u_lane.g_bank[1].result[slot] : u_core.u_lane.g_bank[0].result[slot];
  assign late_result =
      side ? u_core.u_lane.g_bank[1].late_result : u_core.u_lane.g_bank[0].late_result;
  assign collecting = u_core.mask_op.collect;
  assign writes = (u_core.u_control.retire || collecting) && !rst && names(executing.rd);
  assign late = u_core.u_control.flow_q.late || collecting;
  assign value = awaited_q ? late_result : value_q;
  assign newest = writes ? result : value;
  assign known = known_q || writes;

  always_ff @(posedge clk_i) begin
    {started_q, was_reset_q, was_read_q} <= {1'b1, rst, access.read && grant_i};
    {watched_q, other_q} <= {watched_q, !slot};
    {value_q, awaited_q, known_q} <= {newest, writes && late, known};
  end

  // References mean the registers that they are made from.
  logic [4:0] field;
  assign field = instruction_i[11:7];

  always_comb begin
    one_register : assert (names(single(field)) == (field == watched_q && watched_q != 0));
    one_pair : assert (names(paired(field[4:1])) == (field / 2 == watched_q / 2 && watched_q != 0));
  end

  // The claim: the operand registers of an instruction hold the model's value while it executes.
  decoded_t decoded;
  assign decoded = u_core.u_control.decode_q;

  for (genvar port = 0; port < 2; port++) begin : g_port
    reg_ref_t source;
    word_t read, operand, shared, wanted_q;
    logic expected_q = 0, masked_q, matrix_q;

    assign source = port == 0 ? decoded.rs1 : decoded.rs2;
    assign read = port == 0 ? u_core.u_lane.port_a[side] : u_core.u_lane.port_b[side];
    assign shared = port == 0 ? (side ? u_core.u_lane.g_mask.u_mask_alu.g_domain[1].x_q
        : u_core.u_lane.g_mask.u_mask_alu.g_domain[0].x_q)
        : matrix_q ? u_core.u_lane.g_mask.u_mask_alu.matrix[side]
        : u_core.u_lane.g_mask.u_mask_alu.y[side];
    assign operand = 
        masked_q ? shared : port == 0 ? u_core.u_lane.a[slot] : u_core.u_lane.b[slot];

    always_ff @(posedge clk_i) begin
      if (rst || !u_core.busy) begin
        expected_q <= u_core.issue && names(source) && known;
        {wanted_q, masked_q, matrix_q} <= {newest, decoded.route.x, decoded.route.matrix};
      end
    end

    always_comb begin
      if (expected_q) reads_back : assert (operand == wanted_q);
      if (expected_q) held_by_its_unit : assert (masked_q == executing.masked);
      if (expected_q && matrix_q) matrix_once : assert (u_core.mask_op.affine);
      if (started_q) begin
        if (u_core.issue && names(source)) waits : assert (!(writes && late) && !names(sum_rd));
        if (!source.banks[side]) unread_is_zero : assert (read == 0);
        x0_is_unread : assert (!(source.pair == 0 && source.banks[0]));
      end else begin
        nothing_expected : assert (!expected_q && !known_q);
      end
    end
  end

  // Invariant: where the value is.
  word_t stored[32];
  assign stored[0] = '0;

  for (genvar number = 1; number < 32; number++) begin : g_register
    assign stored[number] = u_core.u_lane.g_bank[number%2].u_bank.registers_q[number/2];
  end

  always_comb begin
    if (known_q) begin
      not_x0 : assert (watched_q != 0);
      if (names(memory_rd)) in_memory : assert (u_core.u_lane.in_memory[side][slot] == value);
      else if (names(writeback_rd)) begin
        in_writeback : assert (u_core.u_lane.in_writeback[side][other_q] == value);
      end else in_bank : assert (stored[watched_q] == value);
    end
  end

  // Invariant: an instruction uses one unit, and the others add nothing to its result.
  function automatic logic well_formed(lane_op_t op, mask_op_t mask, flow_t flow, reg_ref_t rd);
    logic [5:0] slow = {
      op.load, op.multiply, op.fused, mask.bool_and, mask.bool_add, mask.field_mul
    };
    logic [16:0] units = {
      slow, op.alu != AluIdle, op.divide, op.store, op.csr, op.random, op.skiva != 0,
      mask.bool_xor, mask.shift, mask.affine, mask.arith, {mask.unzips, mask.packs} != 0
    };
    return (units & (units - 1)) == 0 && flow.late == (slow != 0) && !mask.collect
        && (mask == 0 || {slow[2:0], units[4:0]} != 0)
        && (mask.arith || !mask.arith_remask) && (flow.valid || rd == 0)
        && (mask.bool_add || !mask.to_arith) && mask.detached == (mask.bool_add && !mask.to_arith)
        && (!mask.invert_result || mask.bool_and || mask.bool_add)
        && !(rd.pair == 0 && rd.banks[0]);
  endfunction

  function automatic logic well_routed(decoded_t d);
    if (d.route.x != (d.mask != 0)) return 0;
    if (d.route.x && (d.route.b_immediate || {d.route.a_banks, d.route.b_banks} != 0)) return 0;
    if (d.route.x && d.route.matrix) return !d.route.y && d.mask.affine && !d.route.square_matrix;
    if (d.route.x) return d.route.y;
    return {d.route.a_banks, d.route.b_banks} == {d.rs1.banks, d.rs2.banks} && !d.route.matrix
        && d.rs1.banks != 3 && d.rs2.banks != 3 && !(d.route.b_immediate && d.rs2.banks != 0);
  endfunction

  lane_op_t op;
  mask_op_t mask;
  logic was_masked_q, was_fused_q, detached, overdue;
  logic [6:2] adder_step;

  assign {op, mask} = {u_core.op, u_core.mask_op};
  assign adder_step = u_core.u_lane.g_mask.u_mask_alu.u_adder.step_q;
  assign detached = u_core.u_lane.g_mask.u_mask_alu.u_adder.detached_q;
  assign overdue = u_core.u_control.g_detached.u_sum.overdue_q;

  always_ff @(posedge clk_i) begin
    was_masked_q <= mask.bool_and || mask.bool_add || mask.field_mul || collecting;
    was_fused_q  <= op.fused;
  end

  always_comb begin
    if (started_q) begin
      routes : assert (well_routed(decoded));
      decode_stage : assert (well_formed(decoded.op, decoded.mask, decoded.flow, decoded.rd));
      if (collecting) begin
        nothing_else :
        assert ({op, u_core.u_control.flow_q} == 0 && $countones(mask) == 1
            && !(executing.rd.pair == 0 && executing.rd.banks[0]));
      end else begin
        execute_stage : assert (well_formed(op, mask, u_core.u_control.flow_q, executing.rd));
      end
      if (decoded.mask.detached) has_a_pair : assert (decoded.rd.banks[1]);
      if (mask.detached) writes_later : assert (executing.rd == 0 && sum_rd.banks != 0);
      if (u_core.issue && names(sum_rd)) in_order : assert (!names(decoded.rd));
      sum_is_not_x0 : assert (!(sum_rd.pair == 0 && sum_rd.banks[0]));
      one_step : assert ($countones({adder_step, overdue && !adder_step[5]}) <= 1);
      adder_detached : assert (detached == (collecting || (sum_rd.banks != 0 && !mask.detached)));
      if (collecting) collected : assert (sum_rd.banks == 0 && adder_step[4:2] == 0 && !overdue);
      if (overdue) is_pending : assert (detached);
      if (detached) adder_is_taken : assert (!(mask.bool_and || mask.bool_add || mask.field_mul || op.fused));
      adder_idle : assert (mask.to_arith || (detached ? !adder_step[6] : adder_step == 0));
      producer : assert ({executing.late, executing.masked} == {late, mask != 0});
      active_slot : assert (u_core.execute[slot] == execute_selects(op, executing, 1'b0));
      idle_slot : assert (u_core.execute[!slot] == 0);
      if (was_reset_q) begin
        emptied : assert ({op, mask, u_core.u_control.flow_q, decoded} == '0);
        nothing_fetched : assert (!u_core.u_control.fetch_valid);
      end else begin
        turns : assert (other_q == slot);
        divider_idle : assert (op.divide || u_core.u_lane.u_divider.step_q == 0);
      end
      if (writes && mask != 0 && !late) begin
        xmask_result : assert (result == u_core.u_lane.masked_result[side]);
      end
      if (writes && op.skiva != 0) begin
        xskiva_result : assert (result == u_core.u_lane.skiva_result[slot]);
      end
      if (writes && op.alu != AluIdle) begin
        alu_result : assert (result == u_core.u_lane.alu_result[slot]);
      end
      if (awaited_q) begin
        awaited : assert (names(memory_rd));
        if (was_masked_q) begin
          xmask_late_result : assert (late_result == u_core.u_lane.masked_late_result[side]);
        end
        if (was_fused_q) suband_result : assert (late_result == u_core.u_lane.fused_product);
      end
    end
  end
endmodule
