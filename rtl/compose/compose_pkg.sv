// What harts tell each other when they compose. See docs/hardware/composed-cores.md.
//
// The types are split by how late in the cycle their fields settle, so that none closes a loop.
package compose_pkg;
  import core_pkg::*;

  typedef enum logic [1:0] {
    Wide,
    Simd,
    Redundant
  } mode_e;

  // A hart's mode bits. `size` is the logarithm of the number of lanes, and 0 if not composed.
  typedef struct packed {
    logic [1:0] size;
    logic [1:0] mode;
  } group_t;

  // Of a hart's control, at the start of the cycle
  typedef struct packed {
    group_t     group;
    logic [1:0] wanted;     // the size that hart 0 is waiting for
    logic       stopped;    // its pipeline is empty, and it does not fetch
    logic       available;
    logic       idle;
    logic       halting;    // the debugger takes the word in the fetch stage
    logic       executing;
    logic       branch;
    word_t      resume;
    word_t      stack_limit;
    word_t      execute_pc;
    word_t      pc;
  } hart_state_t;

  // Of a hart's control, at the end of the cycle
  typedef struct packed {
    logic  retire;
    logic  redirect;
    logic  dissolve;
    logic  wake;
    word_t wake_address;
  } hart_events_t;

  // From the cluster to a hart's control
  typedef struct packed {
    logic       start;
    logic       mismatch;
    logic       fetch_lost;
    logic       undecided;   // a wide branch is still comparing
    logic [3:0] idle;
  } cluster_status_t;

  // What control gives a lane from its flip-flops
  typedef struct packed {
    read_t [1:0]        read;
    route_t             route;
    lane_op_t           op;
    mask_pkg::mask_op_t mask_op;
    execute_t [1:0]     execute;
    memory_t            memory;
    writeback_t         writeback;
    word_t              operand_immediate;
    word_t              immediate;
  } early_command_t;

  // What control gives a lane later in the cycle
  typedef struct packed {
    logic  issue;
    busy_t hold;
    logic  masks_off;
    word_t csr_value;
  } late_command_t;

  typedef word_t [mask_pkg::RandomWords-1:0] random_words_t;

  // From a lane to the wide unit; zero in any other mode
  typedef struct packed {
    logic [63:0] product;
    word_t       a;
    word_t       b;
  } wide_operands_t;

  typedef struct packed {
    logic  busy;
    logic  equal;
    logic  less;
    word_t factor;
    word_t result;
    word_t late_result;
  } wide_result_t;

  // What a lane is about to keep: by bank, the results of the memory and writeback stages
  typedef struct packed {
    word_t        csr_operand;
    slots_t [1:0] memory;
    slots_t [1:0] writeback;
  } lane_results_t;

  function automatic logic is_in(group_t group, mode_e mode);
    return group.size != 0 && group.mode == mode;
  endfunction

  // Whether hart 0's control drives all the lanes
  function automatic logic is_driven(group_t group);
    return group.size != 0 && group.mode != Redundant;
  endfunction

  function automatic logic covers(logic [1:0] size, int hart);
    return size != 0 && hart >> size == 0;
  endfunction

  // Whether the wide unit does an operation in place of the lanes' ALUs
  function automatic logic crosses_lanes(alu_op_e op);
    return op inside {AluAdd, AluSub, AluSlt, AluSltu, AluSll, AluRol, AluSrl, AluRor, AluSra};
  endfunction
endpackage
