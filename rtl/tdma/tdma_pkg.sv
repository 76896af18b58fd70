// Types of the T-DMA and the layout of a slice word. docs/hardware/tdma.md specifies both.
package tdma_pkg;
  import core_pkg::*;

  typedef enum logic [2:0] {
    Ok,
    BusError,
    CopiesDisagree,
    BadConfiguration,
    NotRun,
    NoEntropy = 7  // the driver has results of its own at 5 and 6
  } status_e;

  typedef struct packed {
    logic [1:0]  log_shares;
    logic [1:0]  log_copies;
    logic [11:0] bits;
    logic [15:0] items;
  } shape_t;

  typedef struct packed {
    logic complementary;
    logic reverse;
  } flags_t;

  // Of the number of lanes in a slice word
  function automatic logic [2:0] log_lanes(logic [1:0] log_shares, logic [1:0] log_copies);
    return 3'd5 - 3'(log_shares) - 3'(log_copies);
  endfunction

  // Share 0 of lane i is bit i of `lanes`, plus the lane's other shares, which are random.
  function automatic word_t share(word_t lanes, word_t random, logic [1:0] log_shares);
    word_t word = random;
    if (log_shares == 0) return lanes;
    if (log_shares == 1) for (int i = 0; i < 16; i++) word[2*i] = lanes[i] ^ random[2*i+1];
    else for (int i = 0; i < 8; i++) word[4*i] = lanes[i] ^ (^random[4*i+1+:3]);
    return word;
  endfunction

  function automatic word_t unshare(word_t word, logic [1:0] log_shares);
    word_t lanes = '0;
    if (log_shares == 0) return word;
    if (log_shares == 1) for (int i = 0; i < 16; i++) lanes[i] = ^word[2*i+:2];
    else for (int i = 0; i < 8; i++) lanes[i] = ^word[4*i+:4];
    return lanes;
  endfunction

  // The word whose copies all agree with copy 0 of `word`
  function automatic word_t replicate(word_t word, logic [1:0] log_copies, logic complementary);
    if (log_copies == 0) return word;
    if (log_copies == 1) return {word[15:0] ^ {16{complementary}}, word[15:0]};
    return {2{word[7:0] ^ {8{complementary}}, word[7:0]}};
  endfunction

  function automatic word_t first_copy(word_t word, logic [1:0] log_copies);
    return log_copies == 0 ? word : log_copies == 1 ? 32'(word[15:0]) : 32'(word[7:0]);
  endfunction
endpackage
