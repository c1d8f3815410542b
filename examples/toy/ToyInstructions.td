// The instructions, and the patterns that select them.

// An operation on two registers, on a register and a number, and on two vectors.
multiclass Arithmetic<bits<6> opcode, string mnemonic, SDNode node, bit commutes = true> {
  let isCommutable = commutes in
  def rr : RegInst<{0, opcode}, (outs GPR:$rd), (ins GPR:$rs1, ScalarSrc:$rs2),
                   mnemonic # " $rd, $rs1, $rs2",
                   [(set GPR:$rd, (node GPR:$rs1, ScalarSrc:$rs2))]>;

  def ri : ImmInst<{0, opcode}, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm),
                   mnemonic # " $rd, $rs1, $imm",
                   [(set GPR:$rd, (node GPR:$rs1, simm12:$imm))]>;

  let isCommutable = commutes in
  def vv : RegInst<{1, opcode}, (outs VR:$rd), (ins VR:$rs1, VectorSrc:$rs2),
                   "v" # mnemonic # " $rd, $rs1, $rs2",
                   [(set VR:$rd, (node VR:$rs1, VectorSrc:$rs2))], VectorDomain>;
}

let setsCarry = true in {
  defm ADD : Arithmetic<1, "add", add>;
  defm SUB : Arithmetic<2, "sub", sub, false>;
}
defm AND : Arithmetic<3, "and", and>;
defm OR  : Arithmetic<4, "or", or>;

// Adds two 64-bit numbers, each in a pair of registers.
def ADDpp : RegInst<5, (outs GPRPair:$rd), (ins GPRPair:$rs1, PairSrc:$rs2), "addp $rd, $rs1, $rs2",
                    [(set GPRPair:$rd, (add GPRPair:$rs1, PairSrc:$rs2))]>;

let mayLoad = true in
def LOAD : ImmInst<8, (outs GPR:$rd), (ins GPR:$rs1, simm12:$imm), "load $rd, [$rs1, $imm]",
                   [(set GPR:$rd, (load (add GPR:$rs1, simm12:$imm)))], MemForm, MemoryDomain>;

let mayStore = true in
def STORE : ImmInst<9, (outs), (ins GPR:$rd, GPR:$rs1, simm12:$imm), "store $rd, [$rs1, $imm]",
                    [(store GPR:$rd, (add GPR:$rs1, simm12:$imm))], MemForm, MemoryDomain>;

def MOVE : ShortInst<16, (outs LowGPR:$rd), (ins LowGPR:$rs), "move $rd, $rs", []>;

// Reads a control register.
def READCTL : ShortInst<17, (outs LowGPR:$rd), (ins LowGPR:$rs), "readctl $rd, $rs", []> {
  let isPrivileged = true;
}

def : Pat<(load GPR:$address), (LOAD GPR:$address, 0)>;
def : Pat<(store GPR:$value, GPR:$address), (STORE GPR:$value, GPR:$address, 0)>;
def : Pat<(shl GPR:$x, (i32 1)), (ADDrr GPR:$x, GPR:$x)>;
