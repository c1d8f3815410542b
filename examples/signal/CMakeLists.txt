# A small MLIR dialect for audio signals. It needs an installed MLIR.
include_directories(include)

set(LLVM_TARGET_DEFINITIONS include/Signal/SignalOps.td)
mlir_tablegen(SignalOps.h.inc -gen-op-decls)
mlir_tablegen(SignalOps.cpp.inc -gen-op-defs)
mlir_tablegen(SignalTypes.cpp.inc -gen-typedef-defs -typedefs-dialect=signal)
mlir_tablegen(SignalAttrs.cpp.inc -gen-attrdef-defs -attrdefs-dialect=signal)
mlir_tablegen(SignalEnums.cpp.inc -gen-enum-defs)

set(LLVM_TARGET_DEFINITIONS include/Signal/SignalPasses.td)
mlir_tablegen(SignalPasses.h.inc -gen-pass-decls)

set(LLVM_TARGET_DEFINITIONS lib/SignalRewrites.td)
mlir_tablegen(SignalRewrites.inc -gen-rewriters)
