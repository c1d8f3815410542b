// The dialect with its types, attributes and interface.
#ifndef SIGNAL_BASE_TD
#define SIGNAL_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"

def Signal_Dialect : Dialect {
  let name = "signal";
  let summary = "Streams of audio samples";
  let cppNamespace = "::signal";
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
}

def Signal_StreamType : TypeDef<Signal_Dialect, "Stream"> {
  let mnemonic = "stream";
  let summary = "samples at a fixed rate";
  let parameters = (ins "unsigned":$rate,
                        DefaultValuedParameter<"unsigned", "1">:$channels);
  let assemblyFormat = "`<` $rate (`x` $channels^)? `>`";
}

def Signal_BandAttr : AttrDef<Signal_Dialect, "Band"> {
  let mnemonic = "band";
  let summary = "a range of frequencies, in hertz";
  let parameters = (ins "unsigned":$from, "unsigned":$to);
  let assemblyFormat = "`<` struct($from, $to) `>`";
}

def Signal_Wave : I32EnumAttr<"Wave", "the shape of a tone", [
    I32EnumAttrCase<"Sine", 0, "sine">,
    I32EnumAttrCase<"Square", 1, "square">,
    I32EnumAttrCase<"Saw", 2, "saw">]> {
  let cppNamespace = "::signal";
}

def Signal_Delaying : OpInterface<"Delaying"> {
  let cppNamespace = "::signal";
  let description = "An op whose output lags behind its input.";
  let methods = [
    InterfaceMethod<"The lag, in samples.", "unsigned", "getLag">,
    InterfaceMethod<"Whether the lag is the same for every frequency.",
                    "bool", "hasLinearPhase", (ins), "", "return true;">
  ];
}

#endif // SIGNAL_BASE_TD
