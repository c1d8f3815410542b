// Operands. The sources repeat the same lets: try "Extract operand class" on one of them.

def simm12 : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]> {
  let PrintMethod = "printSignedImm";
  let DecoderMethod = "decodeSImm<12>";
}

def ScalarSrc : RegisterOperand<GPR> {
  let OperandNamespace = "Toy";
  let OperandType = "OPERAND_SOURCE";
  let PrintMethod = "printSource";
  let DecoderMethod = "decodeScalarSrc";
}

def PairSrc : RegisterOperand<GPRPair> {
  let OperandNamespace = "Toy";
  let OperandType = "OPERAND_SOURCE";
  let PrintMethod = "printSource";
  let DecoderMethod = "decodePairSrc";
}

def VectorSrc : RegisterOperand<VR> {
  let OperandNamespace = "Toy";
  let OperandType = "OPERAND_SOURCE";
  let PrintMethod = "printSource";
  let DecoderMethod = "decodeVectorSrc";
}
