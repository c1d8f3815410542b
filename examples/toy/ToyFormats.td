// How instructions are encoded, and what the C++ side is told about each.

class Format<bits<3> val> {
  bits<3> Value = val;
}
def RegForm   : Format<0>;
def ImmForm   : Format<1>;
def MemForm   : Format<2>;
def ShortForm : Format<3>;

// The unit that executes an instruction.
class Domain<bits<2> val> {
  bits<2> Value = val;
}
def ScalarDomain : Domain<0>;
def MemoryDomain : Domain<1>;
def VectorDomain : Domain<2>;

// What the result of each unit is called in the scheduling models.
def WriteScalar : SchedWrite;
def WriteMemory : SchedWrite;
def WriteVector : SchedWrite;

class ToyInst<dag outs, dag ins, string asm, list<dag> pattern, Format form, Domain domain> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let AsmString = asm;
  let Pattern = pattern;
  let SchedRW = [!cond(!eq(domain, MemoryDomain): WriteMemory, !eq(domain, VectorDomain): WriteVector,
                       true: WriteScalar)];

  Format Form = form;
  Domain D = domain;
  bit setsCarry = false;
  bit isPrivileged = false;

  // ToyBaseInfo.h reads this word.
  let TSFlags{2-0} = Form.Value;
  let TSFlags{4-3} = D.Value;
  let TSFlags{5}   = setsCarry;
  let TSFlags{6}   = isPrivileged;
}

// An instruction of four bytes, with a register in `rd` and one in `rs1`.
class LongInst<bits<7> opcode, dag outs, dag ins, string asm, list<dag> pattern, Format form, Domain domain>
    : ToyInst<outs, ins, asm, pattern, form, domain> {
  field bits<32> Inst;
  bits<4> rd;
  bits<4> rs1;

  let Size = 4;
  let Inst{31-25} = opcode;
  let Inst{24-22} = form.Value;
  let Inst{21-18} = rd;
  let Inst{17-14} = rs1;
}

class RegInst<bits<7> opcode, dag outs, dag ins, string asm, list<dag> pattern, Domain domain = ScalarDomain>
    : LongInst<opcode, outs, ins, asm, pattern, RegForm, domain> {
  bits<4> rs2;

  let Inst{13-10} = rs2;
  let Inst{9-0}   = 0;
}

// Bits 13 and 12 are ignored.
class ImmInst<bits<7> opcode, dag outs, dag ins, string asm, list<dag> pattern, Format form = ImmForm,
              Domain domain = ScalarDomain>
    : LongInst<opcode, outs, ins, asm, pattern, form, domain> {
  bits<12> imm;

  let Inst{13-12} = ?;
  let Inst{11-0} = imm;
}

class ShortInst<bits<7> opcode, dag outs, dag ins, string asm, list<dag> pattern>
    : ToyInst<outs, ins, asm, pattern, ShortForm, ScalarDomain> {
  field bits<16> Inst;
  bits<3> rd;
  bits<3> rs;

  let Size = 2;
  let Inst{15-9} = opcode;
  let Inst{8-6}  = ShortForm.Value;
  let Inst{5-3}  = rd;
  let Inst{2-0}  = rs;
}
