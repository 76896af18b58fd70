"""What does it cost, and is it right? Cycles, sizes and known answers."""
