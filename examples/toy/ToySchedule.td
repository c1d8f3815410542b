// Two processors, and what each instruction costs on them.

def Small : SchedMachineModel {
  let IssueWidth = 1;
}

let SchedModel = Small in {
  def SmallPipe : ProcResource<1>;

  def : WriteRes<WriteScalar, [SmallPipe]>;
  def : WriteRes<WriteMemory, [SmallPipe]> { let Latency = 3; }
  // It takes a vector one element at a time.
  def SmallVector : WriteSequence<[WriteScalar], 4>;
  def : SchedAlias<WriteVector, SmallVector>;

  def SmallMultiply : SchedWriteRes<[SmallPipe]> { let Latency = 8; let ReleaseAtCycles = [8]; }
  def : InstRW<[SmallMultiply], (instrs MUL, MULH, MAC)>;
  def : InstRW<[WriteScalar], (instrs COPY)>;
}

def Fast : SchedMachineModel {
  let IssueWidth = 3;
}

let SchedModel = Fast in {
  def FastAlu : ProcResource<2>;
  def FastMul : ProcResource<1>;
  def FastLoad : ProcResource<1>;

  def : WriteRes<WriteScalar, [FastAlu]>;
  def : WriteRes<WriteMemory, [FastLoad]> { let Latency = 4; }
  def : WriteRes<WriteVector, [FastAlu, FastMul]> { let Latency = 2; let ReleaseAtCycles = [2, 1]; }

  def FastMultiply : SchedWriteRes<[FastMul]> { let Latency = 3; }
  def : InstRW<[FastMultiply], (instregex "^MULH?$", "^F(ADD|MUL)[sd]")>;
  def FastMac : WriteSequence<[FastMultiply, WriteScalar]>;
  def : InstRW<[FastMac], (instrs MAC)>;
  def : InstRW<[WriteScalar], (instrs COPY)>;

  // A register less itself is known at once.
  def SameInputs : SchedPredicate<[{ hasSameInputs(*MI) }]>;
  def FastZero : SchedWriteRes<[]> { let Latency = 0; }
  def FastSubtract : SchedWriteVariant<[SchedVar<SameInputs, [FastZero]>, SchedVar<NoSchedPred, [WriteScalar]>]>;
  def : InstRW<[FastSubtract], (instrs SUBrr)>;
}

def : ProcessorModel<"toy-small", Small, [FeatureMul]>;
def : ProcessorModel<"toy-fast", Fast, [FeatureMac, FeatureFloat]>;
