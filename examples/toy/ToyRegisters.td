// Sixteen general registers with halves, their pairs, and eight vector registers.

def lo16 : SubRegIndex<16>;
def hi16 : SubRegIndex<16, 16>;
def even : SubRegIndex<32>;
def odd  : SubRegIndex<32, 32>;

class ToyReg<string name, int number> : Register<name> {
  let Namespace = "Toy";
  let HWEncoding = number;
}

foreach i = 0...15 in {
  def L#i : ToyReg<"l"#i, i>;
  def H#i : ToyReg<"h"#i, i>;
  def R#i : ToyReg<"r"#i, i> {
    let SubRegs = [!cast<Register>("L"#i), !cast<Register>("H"#i)];
    let SubRegIndices = [lo16, hi16];
    let CoveredBySubRegs = true;
  }
}

foreach i = 0...7 in
  def V#i : ToyReg<"v"#i, i>;

def Half : RegisterClass<"Toy", [i16], 16, (interleave (sequence "L%u", 0, 15), (sequence "H%u", 0, 15))>;

// Every general register. R15 is the stack pointer.
def GPR : RegisterClass<"Toy", [i32], 32, (sequence "R%u", 0, 15)>;
def GPRnoSP : RegisterClass<"Toy", [i32], 32, (sub GPR, R15)>;
// What a short instruction can name.
def LowGPR : RegisterClass<"Toy", [i32], 32, (trunc GPR, 8)>;

def Pairs : RegisterTuples<[even, odd], [(decimate GPR, 2), (decimate (shl GPR, 1), 2)]>;
def GPRPair : RegisterClass<"Toy", [i64], 64, (add Pairs)>;

def VR : RegisterClass<"Toy", [v4i32], 128, (sequence "V%u", 0, 7)>;

foreach i = 0...7 in
  def F#i : ToyReg<"f"#i, i>;

// It holds two types, so a pattern must say which it means.
def FPR : RegisterClass<"Toy", [f32, f64], 64, (sequence "F%u", 0, 7)>;
