// The programmable add-rotate-xor element, as the bus sees it. docs/hardware/arx.md describes it.
module arx
  import arx_pkg::*;
(
    input logic clk_i,
    input logic rst_i,

    // Read data follows in the next cycle, and is zero otherwise.
    input  logic        read_i,
    input  logic        write_i,
    input  logic [ 8:0] address_i,     // of a word: a register below 6, or data from 256 up
    input  logic [31:0] write_data_i,
    output logic [31:0] read_data_o
);
  localparam logic [2:0] Status = 0, Start = 1, LoadAddress = 2, Load = 3, Room = 4, Pc = 5;

  instruction_t instruction;
  ring_address_t load_address, room, pc, register_q;
  logic [31:0] data;
  logic [2:0] number;
  logic to_data, set, clear, start, load, active, busy, running, full, issue, illegal;
  logic illegal_q, refused_q, data_read_q;

  assign to_data = address_i[8];
  assign number = address_i[2:0];
  assign set = write_i && !to_data;
  assign clear = rst_i || (set && number == Status);
  assign start = set && number == Start;
  assign load = set && number == Load;
  assign running = active || busy;
  assign full = room == 0;
  assign read_data_o = data_read_q ? data : 32'(register_q);

  always_ff @(posedge clk_i) begin
    data_read_q <= read_i && to_data && !running;
    register_q  <= '0;
    if (read_i && !to_data) begin
      case (number)
        Status: register_q <= 10'({refused_q, illegal_q, running});
        LoadAddress: register_q <= load_address;
        Room: register_q <= room;
        Pc: register_q <= pc;
        default: ;
      endcase
    end

    if (illegal) illegal_q <= 1;
    if ((load && full) || (running && (start || (to_data && (read_i || write_i))))) refused_q <= 1;
    if (clear) {illegal_q, refused_q} <= '0;
  end

  arx_sequencer u_sequencer (
      .clk_i,
      .clear_i       (clear),
      .start_i       (start && !running),
      .seek_i        (set && number == LoadAddress),
      .load_i        (load && !full),
      .write_data_i,
      .load_address_o(load_address),
      .room_o        (room),
      .pc_o          (pc),
      .active_o      (active),
      .illegal_o     (illegal),
      .issue_o       (issue),
      .instruction_o (instruction)
  );

  arx_datapath u_datapath (
      .clk_i,
      .flush_i      (clear),
      .issue_i      (issue),
      .instruction_i(instruction),
      .busy_o       (busy),
      .running_i    (running),
      .write_i      (write_i && to_data && !running),
      .half_i       (address_i[7:0]),
      .write_data_i,
      .read_data_o  (data)
  );
endmodule
