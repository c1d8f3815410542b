// Toy: a small 32-bit machine with vectors. This is the root; the other files mean nothing alone.

#ifdef WITH_LLVM
include "llvm/TableGen/SearchableTable.td"
include "llvm/Target/Target.td"
#else
include "ToyCore.td"
#endif

include "ToyRegisters.td"
include "ToyOperands.td"
include "ToyFormats.td"
include "ToyInstructions.td"
include "ToyPatterns.td"
include "ToyAssembly.td"
include "ToySchedule.td"

#ifdef WITH_LLVM
defm : RemapAllTargetPseudoPointerOperands<GPR>;
#endif

def ToyInstrInfo : InstrInfo;
def ToyPrinter : AsmWriter {
  let PassSubtarget = 1;
}
def Toy : Target {
  let InstructionSet = ToyInstrInfo;
  let AssemblyWriters = [ToyPrinter];
}
