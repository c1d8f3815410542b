// Stand-ins for LLVM's value types, and for the nodes that patterns are made of.

class ValueType<int size> {
  int Size = size;
}
def OtherVT : ValueType<0>;
def i8      : ValueType<8>;
def i16     : ValueType<16>;
def i32     : ValueType<32>;
def i64     : ValueType<64>;
def f32     : ValueType<32>;
def f64     : ValueType<64>;
def v4i32   : ValueType<128>;
def v4f32   : ValueType<128>;
def iPTR    : ValueType<0>;

// A rule for the type at one place of a node. Places count the results first, and then the operands.
class SDTypeConstraint<int place> {
  int OperandNum = place;
}
class SDTCisInt<int place>   : SDTypeConstraint<place>;
class SDTCisFP<int place>    : SDTypeConstraint<place>;
class SDTCisPtrTy<int place> : SDTypeConstraint<place>;
class SDTCisVT<int place, ValueType type> : SDTypeConstraint<place> {
  ValueType VT = type;
}
class SDTCisSameAs<int place, int other> : SDTypeConstraint<place> {
  int OtherOperandNum = other;
}
class SDTCisOpSmallerThanOp<int place, int wider> : SDTypeConstraint<place> {
  int BigOperandNum = wider;
}
class SDTCisEltOfVec<int place, int vector> : SDTypeConstraint<place> {
  int OtherOpNum = vector;
}

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> rules> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = rules;
}
defvar AllAlike = [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>];
def Integers  : SDTypeProfile<1, 2, AllAlike # [SDTCisInt<0>]>;
def Floats    : SDTypeProfile<1, 2, AllAlike # [SDTCisFP<0>]>;
def Shifting  : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisInt<0>, SDTCisInt<2>]>;
def Widening  : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def Narrowing : SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;

class SDNodeProperty;
def SDNPCommutative : SDNodeProperty;
def SDNPMayLoad     : SDNodeProperty;
def SDNPMayStore    : SDNodeProperty;
def SDNPSideEffect  : SDNodeProperty;

class SDNode<string opcode = "", SDTypeProfile profile = Integers, list<SDNodeProperty> properties = []> {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
}
def add    : SDNode<"ISD::ADD", Integers, [SDNPCommutative]>;
def sub    : SDNode<"ISD::SUB", Integers>;
def mul    : SDNode<"ISD::MUL", Integers, [SDNPCommutative]>;
def and    : SDNode<"ISD::AND", Integers, [SDNPCommutative]>;
def or     : SDNode<"ISD::OR", Integers, [SDNPCommutative]>;
def shl    : SDNode<"ISD::SHL", Shifting>;
def rotl   : SDNode<"ISD::ROTL", Shifting>;
def rotr   : SDNode<"ISD::ROTR", Shifting>;
def zext   : SDNode<"ISD::ZERO_EXTEND", Widening>;
def anyext : SDNode<"ISD::ANY_EXTEND", Widening>;
def trunc  : SDNode<"ISD::TRUNCATE", Narrowing>;
def fadd   : SDNode<"ISD::FADD", Floats, [SDNPCommutative]>;
def fmul   : SDNode<"ISD::FMUL", Floats, [SDNPCommutative]>;
def imm    : SDNode<"ISD::Constant", SDTypeProfile<1, 0, [SDTCisInt<0>]>>;
def load   : SDNode<"ISD::LOAD", SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>, [SDNPMayLoad]>;
def store  : SDNode<"ISD::STORE", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, [SDNPMayStore]>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>>;

def set;
def ops;
def node;
// It switches off any pattern that holds it.
def null_frag;

// A name for some alternatives, with C++ that tests what they have matched.
class PatFrags<dag operands, list<dag> alternatives, code test = [{}]> {
  dag Operands = operands;
  list<dag> Fragments = alternatives;
  code PredicateCode = test;
  code ImmediateCode = [{}];
}
class PatFrag<dag operands, dag pattern, code test = [{}]> : PatFrags<operands, [pattern], test>;
class ImmLeaf<ValueType type, code test> : PatFrag<(ops), (type imm)> {
  let ImmediateCode = test;
}

// C++ that matches a node, and gives `count` operands for it.
class ComplexPattern<ValueType type, int count, string selector, list<SDNode> roots = []> {
  ValueType Ty = type;
  int NumOperands = count;
  string SelectFunc = selector;
  list<SDNode> RootNodes = roots;
}
