// Ibex in its small configuration: two stages, the fast multiplier, and registers of flip-flops.
// This is ibex_top without the clock gate, which would only save power in sleep.
module wrapper (
    input logic clk_i,
    input logic rst_i,

    output logic [31:0] fetch_address_o,
    input  logic [31:0] instruction_i,

    output logic        read_o,
    output logic [ 3:0] write_o,
    output logic [31:0] address_o,
    output logic [31:0] write_data_o,
    input  logic [31:0] read_data_i,

    output logic [31:0] pc_o,
    output logic        retire_o,
    output logic [31:0] result_o,
    output logic        trap_o
);
  // Ibex starts 0x80 past a multiple of 0x100, so it starts below RAM, where it finds a jump.
  localparam logic [31:0] BootAddress = 32'h7fff_ff00, JumpToRam = 32'h0800_006f;

  logic fetch, fetched_q, below_ram_q, access, writing, accessed_q, write_register;
  logic [3:0] bytes;
  logic [4:0] source_a, source_b, destination;
  logic [31:0] register_file_a, register_file_b;

  always_ff @(posedge clk_i) begin
    {fetched_q, accessed_q} <= rst_i ? '0 : {fetch, access};
    below_ram_q <= !fetch_address_o[31];
  end

  assign read_o = access && !writing;
  assign write_o = bytes & {4{access && writing}};
  assign pc_o = u_ibex.pc_id;
  assign retire_o = u_ibex.perf_instr_ret_wb;
  assign trap_o = u_ibex.csr_save_cause;

  ibex_core u_ibex (
      .clk_i,
      .rst_ni            (!rst_i),
      .hart_id_i         ('0),
      .boot_addr_i       (BootAddress),
      .instr_req_o       (fetch),
      .instr_gnt_i       (fetch),
      .instr_rvalid_i    (fetched_q),
      .instr_addr_o      (fetch_address_o),
      .instr_rdata_i     (below_ram_q ? JumpToRam : instruction_i),
      .instr_err_i       (1'b0),
      .data_req_o        (access),
      .data_gnt_i        (access),
      .data_rvalid_i     (accessed_q),
      .data_we_o         (writing),
      .data_be_o         (bytes),
      .data_addr_o       (address_o),
      .data_wdata_o      (write_data_o),
      .data_rdata_i      (read_data_i),
      .data_err_i        (1'b0),
      .rf_raddr_a_o      (source_a),
      .rf_raddr_b_o      (source_b),
      .rf_waddr_wb_o     (destination),
      .rf_we_wb_o        (write_register),
      .rf_wdata_wb_ecc_o (result_o),
      .rf_rdata_a_ecc_i  (register_file_a),
      .rf_rdata_b_ecc_i  (register_file_b),
      .ic_tag_rdata_i    ('{default: '0}),
      .ic_data_rdata_i   ('{default: '0}),
      .ic_scr_key_valid_i(1'b0),
      .irq_software_i    (1'b0),
      .irq_timer_i       (1'b0),
      .irq_external_i    (1'b0),
      .irq_fast_i        ('0),
      .irq_nm_i          (1'b0),
      .debug_req_i       (1'b0),
      .fetch_enable_i    (ibex_pkg::IbexMuBiOn)
  );

  ibex_register_file_ff u_register_file (
      .clk_i,
      .rst_ni          (!rst_i),
      .test_en_i       (1'b0),
      .dummy_instr_id_i(1'b0),
      .dummy_instr_wb_i(1'b0),
      .raddr_a_i       (source_a),
      .rdata_a_o       (register_file_a),
      .raddr_b_i       (source_b),
      .rdata_b_o       (register_file_b),
      .waddr_a_i       (destination),
      .wdata_a_i       (result_o),
      .we_a_i          (write_register)
  );
endmodule
