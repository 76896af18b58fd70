// Types that the core's control and its lane share.
package core_pkg;
  typedef logic [31:0] word_t;

  // Where the hart goes when it halts, and when an instruction traps in debug mode.
  localparam word_t DebugEntry = 32'h0000_0800, DebugException = DebugEntry + 8;

  // The CSR with suband's fault flag
  localparam logic [11:0] CopiesDiffered = 12'h7c4;

  // The register file has an even and an odd bank. A reference names a pair and the banks of it
  // that take part: one for a base register, both for a masked value, none for x0 or no operand.
  typedef struct packed {
    logic [3:0] pair;
    logic [1:0] banks;
  } reg_ref_t;

  // A word for each of the lane's two slots; see selects.sv. Other fields of two bits are by slot
  // too, unless they are banks.
  typedef word_t [1:0] slots_t;

  // An instruction whose result is on its way to a register
  typedef struct packed {
    reg_ref_t rd;
    logic     late;
    logic     masked;
  } producer_t;

  // Where one bank of one operand comes from. At most one bit is set.
  typedef struct packed {
    logic [15:0] registers;
    logic [1:0]  execute;
    logic [1:0]  memory;
    logic        late;
    logic [1:0]  writeback;
    logic [1:0]  written;
  } source_t;

  // What a base operand takes: a bank's port, a base result that bypasses it, or the immediate
  typedef struct packed {
    logic port;
    logic execute;
    logic late;
    logic constant;
  } take_t;

  typedef struct packed {
    source_t [1:0] bank;
    take_t [1:0]   take;
  } read_t;

  // Bits 4 and 3 name the unit of the ALU.
  typedef enum logic [4:0] {
    AluIdle  = 5'b00_000,
    AluAdd   = 5'b00_100,
    AluSub   = 5'b00_101,
    AluSlt   = 5'b00_110,
    AluSltu  = 5'b00_111,
    AluAnd   = 5'b01_000,
    AluOr    = 5'b01_001,
    AluXor   = 5'b01_010,
    AluCopy  = 5'b01_011,
    AluAndn  = 5'b01_100,
    AluOrn   = 5'b01_101,
    AluXnor  = 5'b01_110,
    AluSll   = 5'b10_000,
    AluRol   = 5'b10_001,
    AluSrl   = 5'b10_100,
    AluRor   = 5'b10_101,
    AluSra   = 5'b10_110,
    AluPack  = 5'b11_000,
    AluPackh = 5'b11_001,
    AluRev8  = 5'b11_010,
    AluBrev8 = 5'b11_011,
    AluZip   = 5'b11_100,
    AluUnzip = 5'b11_101
  } alu_op_e;

  // The same with a bit for each choice. All zero when the ALU is idle.
  typedef struct packed {
    logic       adds;
    logic       compares;
    logic       conjoins;
    logic       differs;
    logic       copies;
    logic       shifts;
    logic [5:0] permutes;   // from AluPack up
    logic       inverts;    // the second operand
    logic       is_signed;
    logic       left;
    logic       wraps;
  } alu_t;

  function automatic alu_t alu_selects(alu_op_e op);
    return '{
            adds: op inside {[AluAdd : AluSltu]},
            compares: op inside {AluSlt, AluSltu},
            conjoins: op inside {AluAnd, AluOr, AluAndn, AluOrn},
            differs: op inside {AluOr, AluXor, AluOrn, AluXnor},
            copies: op == AluCopy,
            shifts: op inside {[AluSll : AluSra]},
            permutes: 6'(op >= AluPack) << op[2:0],
            inverts: op inside {[AluSub : AluSltu], [AluAndn : AluXnor]},
            is_signed: op inside {AluSlt, AluSra},
            left: op inside {AluSll, AluRol},
            wraps: op inside {AluRol, AluRor}
        };
  endfunction

  // Where one slot's operands and results go in the execute stage. All zero for a bubble.
  typedef struct packed {
    alu_t       alu;
    logic       multiply;
    logic       divide;
    logic       address;
    logic       store;
    logic       csr;
    logic       fused;
    logic       to_sp;
    logic       shared;        // the result comes from a unit that both slots use
    logic [1:0] base_banks;
    logic [1:0] masked_banks;

    skiva_pkg::skiva_op_t skiva;
  } execute_t;

  // Which units keep their instruction for another cycle.
  // SEC: a masked addition must not make the base operands' selects glitch.
  typedef struct packed {
    logic base;
    logic masked;
  } busy_t;

  // Where a late result goes
  typedef struct packed {
    logic [1:0]      base_banks;
    logic [1:0][1:0] late;        // by bank and slot
  } memory_t;

  // A line for each register of a bank: whether it keeps its word, or takes either slot's result.
  // SEC: between two writes in a row `keeps` stays zero, and hides what the register held before.
  typedef struct packed {
    logic [15:0]      keeps;
    logic [1:0][15:0] takes;
  } write_t;
  typedef write_t [1:0] writeback_t;

  typedef enum logic [4:0] {
    FetchMisaligned = 5'd0,
    FetchFault      = 5'd1,
    Illegal         = 5'd2,
    Breakpoint      = 5'd3,
    LoadMisaligned  = 5'd4,
    LoadFault       = 5'd5,
    StoreMisaligned = 5'd6,
    StoreFault      = 5'd7,
    MachineCall     = 5'd11,
    HardwareError   = 5'd19,
    Mismatch        = 5'd24,
    StackOverflow   = 5'd25
  } cause_e;

  // What the lane does in the execute stage. All zero for a bubble.
  typedef struct packed {
    alu_op_e    alu;
    logic       multiply;
    logic       divide;
    logic       load;
    logic       store;
    logic       jump_register;
    logic       csr;
    logic       random;
    logic       to_sp;  // the sum or difference goes to sp
    logic       fused;  // suband, whose options are in the immediate
    logic [2:0] funct3;

    skiva_pkg::skiva_op_t skiva;
  } lane_op_t;

  function automatic execute_t execute_selects(lane_op_t op, producer_t result, logic is_wide);
    logic [1:0] early_banks = result.rd.banks & {2{!result.late}};
    logic unused = ^{op, result};
    return '{
            alu: alu_selects(op.alu),
            multiply: op.multiply,
            divide: op.divide,
            address: op.load || op.store || op.jump_register,
            store: op.store,
            csr: op.csr,
            skiva: op.skiva,
            fused: op.fused,
            to_sp: op.to_sp,
            shared: op.divide || op.csr || op.random || is_wide,
            base_banks: early_banks & {2{!result.masked}},
            masked_banks: early_banks & {2{result.masked}}
        };
  endfunction

  // What control does in the execute stage. All zero for a bubble.
  typedef struct packed {
    logic   valid;
    logic   late;       // the result appears in the memory stage
    logic   branch;
    logic   predicted;  // fetch followed the branch
    logic   restart;    // fetch again, from the immediate
    logic   csr_write;
    logic   trap_return;
    logic   trap;
    cause_e cause;
  } flow_t;

  // Which operand registers an instruction fills. The others are cleared.
  typedef struct packed {
    logic [1:0] a_banks;
    logic [1:0] b_banks;
    logic       b_immediate;
    logic       x;
    logic       y;
    logic       matrix;
    logic       square_matrix;
  } route_t;

  typedef struct packed {
    reg_ref_t           rs1;
    reg_ref_t           rs2;
    reg_ref_t           rd;
    route_t             route;
    logic               pc_relative;  // the decode stage adds the PC to the immediate
    lane_op_t           op;
    mask_pkg::mask_op_t mask;
    flow_t              flow;
  } decoded_t;

  // A request is answered in its own cycle by `grant` or `fault`; read data follows in the next.
  typedef struct packed {
    logic       read;
    logic [3:0] write;
  } access_t;

  function automatic decoded_t trapping(cause_e cause);
    decoded_t decoded = '0;
    {decoded.flow.valid, decoded.flow.trap, decoded.flow.cause} = {2'b11, cause};
    return decoded;
  endfunction

  function automatic reg_ref_t single(logic [4:0] number);
    return '{pair: number[4:1], banks: {number[0], !number[0] && number != 0}};
  endfunction

  function automatic reg_ref_t paired(logic [3:0] pair);
    return '{pair: pair, banks: {1'b1, pair != 0}};
  endfunction
endpackage
