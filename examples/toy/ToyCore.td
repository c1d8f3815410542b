// Small stand-ins for the classes that LLVM gives a back end, so that this example needs no LLVM.
// With `-DWITH_LLVM`, Toy.td takes those of LLVM 22 instead, and its generators accept it.

include "ToyNodes.td"

// `add`, `sub`, `and` and `shl` also combine sets of registers, as these do.
def sequence;
def decimate;
def interleave;

def ins;
def outs;

// Names a part of a register: `size` bits, from bit `offset` up.
class SubRegIndex<int size, int offset = 0> {
  int Size = size;
  int Offset = offset;
}

class Register<string name> {
  string Namespace = "";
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
  // Its parts, if it has several.
  dag MIOperandInfo = (ops);
}

// An operand that a pattern may leave out.
class OperandWithDefaultOps<ValueType type, dag values> : Operand<type> {
  dag DefaultOps = values;
}

// An operand of any type.
class unknown_class;
def unknown : unknown_class;
def variable_ops;

class RegisterOperand<RegisterClass regclass> : DAGOperand {
  RegisterClass RegClass = regclass;
}

// Something that a processor may have. `name` is what a user types.
class SubtargetFeature<string name, string member, string value, string description,
                       list<SubtargetFeature> implies = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implies;
}

// What selection tests, as C++, and what the assembler does, as features.
class Predicate<string condition> {
  string CondString = condition;
}
class AssemblerPredicate<dag features> {
  bit AssemblerMatcherPredicate = true;
  dag AssemblerCondDag = features;
}
def all_of;
def any_of;

// A kind of processor in which types or registers differ.
class HwMode<list<Predicate> conditions> {
  list<Predicate> Predicates = conditions;
}
def DefaultMode : HwMode<[]>;
class HwModeSelect<list<HwMode> modes> {
  list<HwMode> Modes = modes;
}
class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types> : HwModeSelect<modes>, ValueType<0> {
  list<ValueType> Objects = types;
}

include "ToyModels.td"
include "ToySyntax.td"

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
  // A flag that is left open is taken from the pattern.
  bit hasSideEffects = ?;
  bit isPseudo = false;
  // It is neither parsed nor disassembled.
  bit isCodeGenOnly = false;
  string DecoderNamespace = "";
  list<SchedReadWrite> SchedRW = ?;
  bit hasNoSchedulingInfo = false;
  list<Register> Defs = [];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  // A word for the target's own use, which its C++ takes apart again.
  bits<64> TSFlags = 0;
}

// The instructions that every target has.
class BuiltIn<dag operands> : Instruction {
  let Namespace = "TargetOpcode";
  let OutOperandList = (outs unknown:$result);
  let InOperandList = operands;
  let hasSideEffects = false;
  let isCodeGenOnly = true;
  let hasNoSchedulingInfo = true;
}
def COPY             : BuiltIn<(ins unknown:$value)>;
def IMPLICIT_DEF     : BuiltIn<(ins)>;
def COPY_TO_REGCLASS : BuiltIn<(ins unknown:$value, unknown:$class)>;
def EXTRACT_SUBREG   : BuiltIn<(ins unknown:$whole, unknown:$index)>;
def INSERT_SUBREG    : BuiltIn<(ins unknown:$whole, unknown:$part, unknown:$index)>;
def REG_SEQUENCE     : BuiltIn<(ins unknown:$class, variable_ops)>;

// Selects `result` wherever `source` matches.
class Pat<dag source, dag result> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = [result];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

class InstrInfo {
  // Without it, an instruction that no pattern makes must set all its flags.
  bit guessInstructionProperties = true;
}

class Target {
  InstrInfo InstructionSet;
  list<AsmWriter> AssemblyWriters = [];
  list<AsmParserVariant> AssemblyParserVariants = [DefaultAsmParserVariant];
}
