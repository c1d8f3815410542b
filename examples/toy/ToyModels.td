// Stand-ins for LLVM's processors and scheduling models. ToyCore.td includes them.

class SchedMachineModel {
  int IssueWidth = -1;
  // Every instruction must be described, unless it has one of the unsupported predicates.
  bit CompleteModel = true;
  list<Predicate> UnsupportedFeatures = [];
}

class Processor<string name, list<SubtargetFeature> features> {
  string Name = name;
  SchedMachineModel SchedModel = ?;
  list<SubtargetFeature> Features = features;
  list<SubtargetFeature> TuneFeatures = [];
}
class ProcessorModel<string name, SchedMachineModel model, list<SubtargetFeature> features>
    : Processor<name, features> {
  let SchedModel = model;
}

// Whatever belongs to one model.
class InModel {
  SchedMachineModel SchedModel = ?;
}

class ProcResourceKind : InModel;
class ProcResource<int count> : ProcResourceKind {
  int NumUnits = count;
}
class ProcResGroup<list<ProcResource> units> : ProcResourceKind {
  list<ProcResource> Resources = units;
}

// An instruction has a write for each result and a read for each input. A model says what they cost.
class SchedReadWrite;
class SchedWrite : SchedReadWrite;
class SchedRead : SchedReadWrite;
class Sched<list<SchedReadWrite> all> {
  list<SchedReadWrite> SchedRW = all;
}

class ProcWriteResources<list<ProcResourceKind> units> : InModel {
  list<ProcResourceKind> ProcResources = units;
  // For each unit, the cycles in which it is taken and given back.
  list<int> AcquireAtCycles = [];
  list<int> ReleaseAtCycles = [];
  int Latency = 1;
  int NumMicroOps = 1;
  bit Unsupported = false;
}
class WriteRes<SchedWrite write, list<ProcResourceKind> units> : ProcWriteResources<units> {
  SchedWrite WriteType = write;
}
// A write that has its cost with it.
class SchedWriteRes<list<ProcResourceKind> units> : SchedWrite, ProcWriteResources<units>;

// An input that is needed some cycles late, if it comes from one of these writes.
class ProcReadAdvance<int cycles, list<SchedWrite> after> : InModel {
  int Cycles = cycles;
  list<SchedWrite> ValidWrites = after;
}
class ReadAdvance<SchedRead read, int cycles, list<SchedWrite> after = []> : ProcReadAdvance<cycles, after> {
  SchedRead ReadType = read;
}

class WriteSequence<list<SchedWrite> steps, int times = 1> : SchedWrite, InModel {
  list<SchedWrite> Writes = steps;
  int Repeat = times;
}

class SchedPredicate<code test> : InModel {
  code Predicate = test;
}
def NoSchedPred : SchedPredicate<[{ true }]>;
class SchedVar<SchedPredicate test, list<SchedReadWrite> chosen> {
  SchedPredicate Predicate = test;
  list<SchedReadWrite> Selected = chosen;
}
class SchedVariant<list<SchedVar> cases> : InModel {
  list<SchedVar> Variants = cases;
}
class SchedWriteVariant<list<SchedVar> cases> : SchedWrite, SchedVariant<cases>;

class SchedAlias<SchedReadWrite from, SchedReadWrite to> : InModel {
  SchedReadWrite MatchRW = from;
  SchedReadWrite AliasRW = to;
}

// Gives some instructions other writes and reads in one model.
def instrs;
def instregex;
class InstRW<list<SchedReadWrite> all, dag instructions> : InModel {
  list<SchedReadWrite> OperandReadWrites = all;
  dag Instrs = instructions;
}
