// Small stand-ins for the classes that LLVM gives a back end, so that this example needs no LLVM.

class ValueType<int size> {
  int Size = size;
}
def i16   : ValueType<16>;
def i32   : ValueType<32>;
def i64   : ValueType<64>;
def v4i32 : ValueType<128>;

// Operators of patterns. `add`, `sub`, `and` and `shl` also combine sets of registers.
class SDNode;
def add   : SDNode;
def sub   : SDNode;
def and   : SDNode;
def or    : SDNode;
def shl   : SDNode;
def trunc : SDNode;
def rotl  : SDNode;
def rotr  : SDNode;
def load  : SDNode;
def store : SDNode;

def sequence;
def decimate;
def interleave;

def set;
def ins;
def outs;

// Names a part of a register: `size` bits, from bit `offset` up.
class SubRegIndex<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

class Register<string name> {
  string AsmName = name;
  bits<16> HWEncoding = 0;
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  // The sub-registers make up all of it.
  bit CoveredBySubRegs = false;
}

// Makes a register of the first members of all the `regs`, one of their second members, and so on.
class RegisterTuples<list<SubRegIndex> indices, list<dag> regs> {
  list<SubRegIndex> SubRegIndices = indices;
  list<dag> SubRegs = regs;
}

// Whatever can stand in `ins` or `outs`.
class DAGOperand {
  string OperandNamespace = "MCOI";
  string OperandType = "OPERAND_UNKNOWN";
  string PrintMethod = "printOperand";
  string EncoderMethod = "";
  string DecoderMethod = "";
}

class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members> : DAGOperand {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
}

class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
}

class RegisterOperand<RegisterClass regclass> : DAGOperand {
  RegisterClass RegClass = regclass;
}

class Instruction {
  string Namespace = "";
  dag OutOperandList;
  dag InOperandList;
  string AsmString = "";
  list<dag> Pattern = [];
  string Constraints = "";
  int Size = 0;
  bit isCommutable = false;
  bit mayLoad = false;
  bit mayStore = false;
  // A word for the target's own use, which its C++ takes apart again.
  bits<64> TSFlags = 0;
}

// Selects `result` wherever `source` matches.
class Pat<dag source, dag result> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = [result];
}
