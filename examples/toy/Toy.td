// Toy: a small 32-bit machine with vectors. This is the root; the other files mean nothing alone.

include "ToyCore.td"
include "ToyRegisters.td"
include "ToyOperands.td"
include "ToyFormats.td"
include "ToyInstructions.td"
