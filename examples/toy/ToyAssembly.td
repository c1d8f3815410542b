// Other spellings, a pseudo-instruction, a shorter form, and the table of control registers.

def : InstAlias<"nop", (ADDri R0, R0, 0)>;
def : InstAlias<"double $rd, $rs", (ADDrr GPR:$rd, GPR:$rs, GPR:$rs), 0>;
def : InstAlias<"load $rd, [$rs1]", (LOAD GPRnoSP:$rd, GPRnoSP:$rs1, 0)>;
def : InstAlias<"sqac $rd, $rs", (MAC GPR:$rd, GPR:$rs, GPR:$rs), 0>;
def : MnemonicAlias<"mov", "move">;

let isPseudo = true, isCodeGenOnly = true in
def CLEAR : ToyInst<(outs GPR:$rd), (ins GPR:$rs), "", [], ImmForm, ScalarDomain>,
            PseudoInstExpansion<(ANDri GPR:$rd, GPR:$rs, 0)>;

let isCompressOnly = true in
def : CompressPat<(ADDri LowGPR:$rd, LowGPR:$rs, 0), (MOVE LowGPR:$rd, LowGPR:$rs)>;

class ControlRegister<string name, bits<3> number> {
  string Name = name;
  bits<3> Number = number;
}
def : ControlRegister<"status", 0>;
def : ControlRegister<"cycles", 1>;

def ControlNumber : GenericEnum {
  let FilterClass = "ControlRegister";
  let NameField = "Name";
  let ValueField = "Number";
}
def ControlRegisters : GenericTable {
  let FilterClass = "ControlRegister";
  let Fields = ["Name", "Number"];
  let PrimaryKey = ["Number"];
  let PrimaryKeyName = "controlByNumber";
}
def controlByName : SearchIndex {
  let Table = ControlRegisters;
  let Key = ["Name"];
}
