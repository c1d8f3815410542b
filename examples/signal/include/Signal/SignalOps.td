#ifndef SIGNAL_OPS_TD
#define SIGNAL_OPS_TD

include "Signal/SignalBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

class Signal_Op<string mnemonic, list<Trait> traits = []>
    : Op<Signal_Dialect, mnemonic, traits>;

// An op that changes one stream. `settings` is the format of its attributes.
class Signal_Effect<string mnemonic, dag knobs, string settings,
                    list<Trait> traits = []>
    : Signal_Op<mnemonic, traits # [Pure, AllTypesMatch<["input", "output"]>]> {
  let arguments = !con((ins Signal_StreamType:$input), knobs);
  let results = (outs Signal_StreamType:$output);
  let assemblyFormat = "$input " # settings # " attr-dict `:` type($input)";
}

def Signal_ToneOp : Signal_Op<"tone", [Pure]> {
  let summary = "an endless tone";
  let arguments = (ins Signal_Wave:$wave, F32:$pitch, Optional<F32>:$phase);
  let results = (outs Signal_StreamType:$output);
  let assemblyFormat = [{
    $wave `at` $pitch (`from` $phase^)? attr-dict `:` type($output)
  }];
}

def Signal_GainOp : Signal_Effect<"gain", (ins F32Attr:$factor), "`by` $factor"> {
  let summary = "scales a stream";
  let hasFolder = 1;
}

def Signal_FilterOp : Signal_Effect<"filter",
    (ins Signal_BandAttr:$band, OptionalAttr<I32Attr>:$taps, UnitAttr:$inverse),
    "$band oilist(`taps` $taps | `inverse` $inverse)",
    [DeclareOpInterfaceMethods<Signal_Delaying, ["hasLinearPhase"]>]> {
  let summary = "keeps a band of frequencies";
  let description = [{
    Keeps the frequencies in `band`, or with `inverse` all the *others*.

    ```mlir
    %voice = signal.filter %in <from = 300, to = 3400> : !signal.stream<8000>
    ```
  }];
  let hasVerifier = 1;
}

def Signal_MixOp : Signal_Op<"mix", [Pure, Commutative, SameOperandsAndResultType]> {
  let summary = "adds two streams";
  let arguments = (ins Signal_StreamType:$left, Signal_StreamType:$right);
  let results = (outs Signal_StreamType:$output);
  let assemblyFormat = "$left `,` $right attr-dict `:` type($output)";
}

def Signal_FeedbackOp : Signal_Op<"feedback", [
    AttrSizedOperandSegments, SingleBlockImplicitTerminator<"EmitOp">]> {
  let summary = "feeds its outputs back into its body";
  let arguments = (ins Variadic<Signal_StreamType>:$inputs, Optional<I32>:$delay);
  let results = (outs Variadic<Signal_StreamType>:$outputs);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    `(` $inputs `)` (`after` $delay^)? $body attr-dict
    `:` functional-type($inputs, $outputs)
  }];
}

def Signal_EmitOp : Signal_Op<"emit", [Terminator, HasParent<"FeedbackOp">]> {
  let summary = "ends the body of a feedback";
  let arguments = (ins Variadic<Signal_StreamType>:$streams);
  let builders = [OpBuilder<(ins), [{ build($_builder, $_state, {}); }]>];
  let assemblyFormat = "attr-dict ($streams^ `:` type($streams))?";
}

#endif // SIGNAL_OPS_TD
