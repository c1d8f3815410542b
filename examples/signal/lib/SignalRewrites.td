include "Signal/SignalOps.td"
include "mlir/IR/PatternBase.td"

def Product : NativeCodeCall<
  "$_builder.getF32FloatAttr($0.getValueAsDouble() * $1.getValueAsDouble())">;
def AreEqual : Constraint<CPred<"$0 == $1">, "are equal">;
def HasOneUse : Constraint<CPred<"$0.hasOneUse()">, "has one use">;

def JoinGains : Pat<
  (Signal_GainOp (Signal_GainOp $stream, $first), $second),
  (Signal_GainOp $stream, (Product $first, $second))>;

def MixBeforeGain : Pat<
  (Signal_MixOp (Signal_GainOp:$loud $left, $first), (Signal_GainOp $right, $second)),
  (Signal_GainOp (Signal_MixOp $left, $right), $first),
  [(AreEqual $first, $second), (HasOneUse $loud)]>;

def GainAfterFilter : Pat<
  (Signal_FilterOp (Signal_GainOp $stream, $factor), $band, $taps, $inverse),
  (Signal_GainOp (Signal_FilterOp $stream, $band, $taps, $inverse), $factor)>;
