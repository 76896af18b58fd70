// Answers each line "word a b" with the unit's result, or with "illegal". All numbers are hex.
#include <iostream>

#include "Vskiva_unit.h"

int main() {
  Vskiva_unit unit;
  uint32_t word;
  while (std::cin >> std::hex >> word >> unit.a_i >> unit.b_i) {
    unit.funct12_i = word >> 20;
    unit.funct3_i = word >> 12 & 7;
    unit.eval();
    if (unit.legal_o) {
      std::cout << std::hex << unit.result_o << '\n';
    } else {
      std::cout << "illegal\n";
    }
  }
}
