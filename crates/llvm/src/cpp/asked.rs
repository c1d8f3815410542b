//! The classes, defs and fields of LLVM's library that its generators ask for by name.

use td_eval::Snapshot;
use td_eval::facts::{FieldOwner, Target};
use td_sema::words::is_listed;

use crate::instruction::Instruction;

/// Each of a class's own fields is asked for as well. A name that ends in `*` stands for all that begin so.
const CLASSES: &str = "Target InstrInfo AsmParser AsmParserVariant AsmWriter HwMode HwModeSelect ValueTypeByHwMode \
    RegInfo RegInfoByHwMode EncodingByHwMode SubRegRange Register RegisterClass RegisterTuples RegisterCategory \
    RegisterOperand RegisterBank RegAltNameIndex SubRegIndex PointerLikeRegClass unknown_class Instruction \
    InstructionEncoding AdditionalEncoding GenericInstruction DAGOperand Operand TypedOperand OperandWithDefaultOps \
    OptionalDefOperand PredicateOp AsmOperandClass InstAlias MnemonicAlias TokenAlias InstrMapping PseudoInstExpansion \
    CompressPat ComplexDeprecationPredicate Predicate AssemblerPredicate SubtargetFeature Processor ValueType PtrValueType \
    SDPatternOperator SDNode SDNodeXForm SDTypeProfile SDTCis* SDTCVec* CondCode ComplexPattern Pattern Pat PatFrags \
    OutPatFrag ImmLeaf Intrinsic IntrinsicProperty LLVMType CallingConv CalleeSavedRegs CCAssign* CCPromote* CCPass* CCIf \
    CCIfType CCCustom CCDelegateTo CCPredicateAction CCBitConvertToType CCTruncToType SchedMachineModel Sched \
    SchedReadWrite SchedRead SchedWrite SchedWriteRes SchedReadAdvance ProcWriteResources ProcReadAdvance WriteRes \
    ReadAdvance WriteSequence SchedVar SchedVariant SchedAlias InstRW ItinRW ProcResourceUnits ProcResGroup \
    PredicateProlog MCSchedPredicate SchedPredicate RegisterFile RetireControlUnit MemoryQueue LoadQueue StoreQueue \
    ProcessorItineraries InstrItinData InstrStage ComboFuncUnits TIIPredicate STIPredicate STIPredicateDecl CheckAll \
    CheckAny CheckNot CheckOpcode CheckPseudo CheckImmOperand* CheckRegOperand* CheckIs* CheckFunctionPredicate* \
    MCTrue MCFalse MCReturnStatement MCOpcodeSwitchStatement Fusion GINodeEquiv GIComplexOperandMatcher \
    GIComplexPatternEquiv GICustomOperandRenderer GISDNodeXFormEquiv GICombiner GICombineRule GICombinePatFrag \
    GIDefKind GIDefMatchData GenericTable GenericEnum SearchIndex SearchableTable GenericAutomaton Option OptionGroup";
const DEFS: &str = "ins outs ops variable_ops zero_reg set implicit node srcvalue null_frag imm timm fpimm bb vt \
    tframeindex tglobaladdr tglobaltlsaddr tconstpool tjumptable texternalsym tblockaddress mcsym immAllOnesV \
    immAllZerosV bitconvert build_vector splat_vector intrinsic_void intrinsic_w_chain intrinsic_wo_chain \
    undef_tied_input add sub and or not shl trunc rotl rotr decimate interleave sequence instrs instregex all_of \
    any_of ascend descend slice operand encoder decoder defs match apply combine root pattern wip_match_opcode \
    DefaultMode NoRegAltName NoItinerary NoItineraries NoSchedModel NoWrite ReadDefault ImmAsmOperand isVoid SDNP* \
    Intr* Commutative Throws";
/// The classes whose defs have their names in C++ that is written by hand: as a back end's namespace, or as a class of Clang's.
const NAMED_BY_HAND: [&str; 2] = ["Target", "ASTNode"];
/// The fields of instructions that each back end declares itself.
const FIELDS: [&str; 2] = [crate::instruction::ENCODING_FIELD, "SoftFail"];

/// Whether a generator of back ends asks for it.
pub(crate) fn is_asked_for(snapshot: &Snapshot, target: Target) -> bool {
    let is_library = [
        "Target",
        "GenericTable",
        "OptionKind",
        "Intrinsic",
        "ASTNode",
    ]
    .iter()
    .any(|class| snapshot.class(class).is_some());
    is_library
        && match target {
            Target::Class(class) => is_listed(CLASSES, &snapshot.text(class.name())),
            Target::Def(def) => snapshot.def(def).is_some_and(|def| {
                is_listed(DEFS, &def.name())
                    || NAMED_BY_HAND.iter().any(|class| def.is_a(class))
                    || Instruction::of(def).is_some_and(Instruction::is_built_in)
            }),
            Target::Field(FieldOwner::Class(class), _)
                if is_listed(CLASSES, &snapshot.text(class.name())) =>
            {
                true
            }
            Target::Field(_, name) => {
                FIELDS.contains(&&*snapshot.text(name)) && crate::target(snapshot).is_some()
            }
            _ => false,
        }
}
