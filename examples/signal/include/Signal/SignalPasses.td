include "mlir/Pass/PassBase.td"

def SignalResample : Pass<"signal-resample"> {
  let summary = "Brings every stream to one rate";
  let options = [
    Option<"rate", "rate", "unsigned", "48000", "Samples a second">
  ];
}
