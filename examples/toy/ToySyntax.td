// Stand-ins for LLVM's aliases, expansions and tables. ToyCore.td includes them.

// How the assembly parser cuts a line into tokens.
class AsmParserVariant {
  string CommentDelimiter = "";
  string TokenizingCharacters = "[]*!";
  string SeparatorCharacters = " \t,";
}
def DefaultAsmParserVariant : AsmParserVariant;

class AsmWriter {
  int PassSubtarget = 0;
}

// Another spelling of an instruction. With a priority above 0 it is printed too.
class InstAlias<string text, dag instruction, int priority = 1> {
  string AsmString = text;
  dag ResultInst = instruction;
  int EmitPriority = priority;
}

class MnemonicAlias<string from, string to> {
  string FromMnemonic = from;
  string ToMnemonic = to;
  list<Predicate> Predicates = [];
}

// The real instruction that a pseudo-instruction becomes.
class PseudoInstExpansion<dag instruction> {
  dag ResultInst = instruction;
}

class CompressPat<dag long, dag short> {
  dag Input = long;
  dag Output = short;
  bit isCompressOnly = false;
}

// An enumerator for each def of a class.
class GenericEnum {
  string FilterClass;
  string NameField;
  string ValueField;
}

// A row for each def of a class, with a function that looks one up by its key.
class GenericTable {
  string FilterClass;
  list<string> Fields;
  list<string> PrimaryKey;
  string PrimaryKeyName;
}
class SearchIndex {
  GenericTable Table;
  list<string> Key;
}

// Leads from an instruction to those that agree with it in `RowFields`.
class InstrMapping {
  string FilterClass;
  list<string> RowFields = [];
  list<string> ColFields = [];
  list<string> KeyCol = [];
  list<list<string>> ValueCols = [];
}
