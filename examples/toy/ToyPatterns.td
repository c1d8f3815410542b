// An optional multiplier and floating-point unit, with nodes, fragments and patterns of their own.

def FeatureMul : SubtargetFeature<"mul", "HasMul", "true", "Multiplication">;
def FeatureMac : SubtargetFeature<"mac", "HasMac", "true", "Multiply and add in one step", [FeatureMul]>;
def FeatureFloat : SubtargetFeature<"float", "HasFloat", "true", "Floating point">;

def HasMul : Predicate<"Subtarget->hasMul()">, AssemblerPredicate<(all_of FeatureMul)>;
def HasMac : Predicate<"Subtarget->hasMac()">, AssemblerPredicate<(all_of FeatureMac)>;
def HasFloat : Predicate<"Subtarget->hasFloat()">, AssemblerPredicate<(all_of FeatureFloat)>;

// The upper half of a product.
def SDTHigh : SDTypeProfile<1, 2, [SDTCisVT<0, i32>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>]>;
def toy_mulhigh : SDNode<"ToyISD::MULHIGH", SDTHigh, [SDNPCommutative]>;

def square : PatFrag<(ops node:$x), (mul node:$x, node:$x)>;
def any_extend : PatFrags<(ops node:$x), [(zext node:$x), (anyext node:$x)]>;

let Predicates = [HasMul] in {
  def MUL : RegInst<24, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "mul $rd, $rs1, $rs2",
                    [(set GPR:$rd, (mul GPR:$rs1, GPR:$rs2))]>;
  def MULH : RegInst<25, (outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2), "mulh $rd, $rs1, $rs2",
                     [(set i32:$rd, (toy_mulhigh i32:$rs1, i32:$rs2))]>;
}

let Predicates = [HasMac] in {
  let Constraints = "$sum = $rd" in
  def MAC : RegInst<26, (outs GPR:$sum), (ins GPR:$rd, GPR:$rs1, GPR:$rs2), "mac $rd, $rs1, $rs2", []>;

  def : Pat<(add GPR:$a, (mul GPR:$b, GPR:$c)), (MAC GPR:$a, GPR:$b, GPR:$c)>;
  def : Pat<(add GPR:$a, (square GPR:$b)), (MAC GPR:$a, GPR:$b, GPR:$b)>;
}

// An operation in single and in double precision.
multiclass Floating<bits<6> opcode, string mnemonic, SDNode node> {
  def s : RegInst<{0, opcode}, (outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # ".s $rd, $rs1, $rs2",
                  [(set (f32 FPR:$rd), (node FPR:$rs1, FPR:$rs2))]>;
  def d : RegInst<{1, opcode}, (outs FPR:$rd), (ins FPR:$rs1, FPR:$rs2), mnemonic # ".d $rd, $rs1, $rs2", []>;

  def : Pat<(f64 (node FPR:$a, FPR:$b)), (!cast<Instruction>(NAME # "d") FPR:$a, FPR:$b)>;
}

let Predicates = [HasFloat] in {
  defm FADD : Floating<32, "fadd", fadd>;
  defm FMUL : Floating<33, "fmul", fmul>;
}

// A pair is made of two registers, and gives up its lower one.
def : Pat<(i64 (any_extend GPR:$x)), (REG_SEQUENCE GPRPair, GPR:$x, even, (SUBrr GPR:$x, GPR:$x), odd)>;
def : Pat<(i32 (trunc GPRPair:$pair)), (EXTRACT_SUBREG GPRPair:$pair, even)>;
def : Pat<(i16 (trunc GPR:$x)), (EXTRACT_SUBREG GPR:$x, lo16)>;
