//! Layouts, C++ names, registers and lanes, on the example target with edits laid over it.

use std::path::{Path, PathBuf};

use expect_test::expect;
use td_eval::Database;
use td_eval::{Holder, Root};
use td_ide::backend;
use td_ide::doc::Doc;
use td_project::{Overrides, Project};
use td_sema::Analysis;

struct Target {
    folder: PathBuf,
    project: Project,
    db: Database,
    root: Root,
}

fn toy() -> Target {
    Target::open(
        &td_fixture::in_repository("examples/toy/Toy.td"),
        Overrides::default(),
    )
}

impl Target {
    fn open(root: &Path, overrides: Overrides) -> Target {
        let project = Project::new(&[], overrides);
        let db = td_project::RealDisk::database();

        Target {
            folder: root.parent().unwrap().to_owned(),
            root: project.root(&db, root),
            project,
            db,
        }
    }

    fn edit(mut self, name: &str, old: &str, new: &str) -> Target {
        let file = self.db.file(&self.folder.join(name));
        let text = self.db.text(file).as_str().replace("\r\n", "\n");
        assert!(text.contains(old), "{old}");
        self.db.overlay(file, text.replace(old, new));
        self
    }

    fn add(self, source: &str) -> Target {
        let last = "include \"ToyInstructions.td\"";
        self.edit("Toy.td", last, &format!("{last}\n{source}"))
    }

    fn analysis(&mut self) -> Analysis<'_> {
        let analysis = Analysis::of(&self.db, &self.project, &self.root);
        assert_eq!(*analysis.snapshot.diagnostics(), []);
        analysis
    }

    /// What hover adds for `RECORD`, `RECORD.FIELD` or `CLASS.FIELD`.
    fn hover(&mut self, path: &str) -> String {
        let a = self.analysis();
        let (name, field) = path.split_once('.').unwrap_or((path, ""));
        let record = a.snapshot.record(name);
        let holder = record.map_or_else(
            || Holder::Class(a.snapshot.class(name).unwrap()),
            Holder::Record,
        );
        let blocks = match a.snapshot.name(field).filter(|_| !field.is_empty()) {
            Some(field) => backend::field_blocks(&a, holder, field, None),
            None if let Some(own) = record.and_then(td_llvm::instruction::Instruction::of) => {
                return backend::instruction_summary(&a, own);
            }
            None => backend::record_blocks(&a, record.unwrap(), Vec::new()),
        };
        Doc(blocks).plain(a.db)
    }

    /// The constants that disagree with the records, each with what it should be.
    fn drift(&mut self) -> Vec<String> {
        let flags = td_llvm::flags::Flags::paired(&self.analysis());
        let values = flags
            .ranges
            .iter()
            .flat_map(|range| &range.values)
            .filter(|value| value.has_drifted());
        let pairs = flags
            .ranges
            .iter()
            .flat_map(|range| &range.constants)
            .chain(values.flat_map(|value| &value.constant));
        pairs
            .filter(|pair| !pair.agrees())
            .map(|pair| format!("{} -> {}", pair.constant, pair.expected_text()))
            .collect()
    }

    fn lanes(&mut self) -> String {
        self.analysis()
            .snapshot
            .derived::<td_llvm::registers::LanesOfRoot>()
            .0
            .as_ref()
            .map_or_else(String::clone, backend::lane_report)
    }
}

#[test]
fn a_value_shows_its_bits_and_its_constant() {
    let mut toy = toy();
    expect![[r#"
        TSFlags{4-3} = 2 << 3 = 0x10, through ToyInst.D
        ToyII::DomainVector = 2 << 3  ToyBaseInfo.h:20"#]]
    .assert_eq(&toy.hover("VectorDomain"));
    expect![[r#"
        TSFlags{2-0} = 2, through ToyInst.Form
        ToyII::FormMem = 2 << 0  ToyBaseInfo.h:13
        Inst{24-22} = 2 << 22 = 0x800000, through LongInst:form"#]]
    .assert_eq(&toy.hover("MemForm"));
    expect![[r#"
        TSFlags{5} = 1 << 5 = 0x20
        ToyII::SetsCarry = 1 << 5  ToyBaseInfo.h:22"#]]
    .assert_eq(&toy.hover("ToyInst.setsCarry"));
    expect![[r#"
        TSFlags{4-3} = 1 << 3 = 0x8, through ToyInst.D
        ToyII::DomainMemory = 1 << 3  ToyBaseInfo.h:19"#]]
    .assert_eq(&toy.hover("LOAD.D"));
    assert_eq!(toy.hover("ADDri.rs1"), "Fills Inst{17-14}");
    assert_eq!(toy.hover("i32"), "");
    assert_eq!(toy.drift(), [""; 0]);
}

#[test]
fn a_value_lands_before_anything_uses_it_and_the_header_is_followed() {
    let mut toy = toy().add("def CryptoDomain : Domain<3>;");
    expect![[r#"
        TSFlags{4-3} = 3 << 3 = 0x18, through ToyInst.D
        ToyII::DomainShift = 3  ToyBaseInfo.h:16
        ToyII::DomainMask = 3 << 3  ToyBaseInfo.h:17"#]]
    .assert_eq(&toy.hover("CryptoDomain"));
    let mut toy = toy.edit(
        "ToyBaseInfo.h",
        "  SetsCarry ",
        "  DOMAIN_CRYPTO = 3 << DomainShift,\n  SetsCarry ",
    );
    assert!(
        toy.hover("CryptoDomain")
            .contains("ToyII::DOMAIN_CRYPTO = 3 << 3")
    );
}

#[test]
fn a_value_is_followed_through_slices_arguments_and_multiclasses() {
    let mut toy = toy().add(
        "class Size<int n> { bits<4> Code = n; } def Big : Size<13>;
         class Lane<int n> { int Id = n; } def Third : Lane<3>;
         class Word<bits<4> kind> { bits<2> lane = 0; bits<2> top = kind{3-2}; bits<16> W = 0;
           let W{9-8} = top; let W{1-0} = kind{1-0}; let W{5-4} = lane; }
         multiclass Inner<bits<4> kind, Lane l> { let lane = l.Id in def a : Word<kind>; }
         multiclass Outer<Size s> { defm b : Inner<s.Code, Third>; }",
    );
    expect![[r#"
        W{1-0} = 1, through Inner::kind
        W{9-8} = 3 << 8 = 0x300, from its bits 3-2, through Inner::kind"#]]
    .assert_eq(&toy.hover("Big"));
    expect!["W{5-4} = 3 << 4 = 0x30, through Word.lane"].assert_eq(&toy.hover("Third"));
}

#[test]
fn pairs_that_have_come_apart_are_still_found() {
    let formats = |old, new| toy().edit("ToyFormats.td", old, new);
    assert_eq!(
        formats("Domain<2>", "Domain<3>").drift(),
        ["ToyII::DomainVector = 2 << 3 -> 3 << 3"]
    );
    assert_eq!(
        formats("TSFlags{6}", "TSFlags{30}").drift(),
        ["ToyII::IsPrivileged = 1 << 6 -> 1 << 30"]
    );
    assert_eq!(
        formats("TSFlags{4-3}", "TSFlags{9-8}").drift(),
        [
            "ToyII::DomainShift = 3 -> 8",
            "ToyII::DomainMask = 3 << 3 -> 3 << 8"
        ]
    );
    assert_eq!(
        toy().edit("ToyBaseInfo.h", "= 7 <<", "= 15 <<").drift(),
        ["ToyII::FormMask = 15 << 0 -> 7 << 0"]
    );
    let loosely_named =
        formats("TSFlags{5}", "TSFlags{9}").edit("ToyBaseInfo.h", "SetsCarry", "CarryOut");
    assert_eq!(
        { loosely_named }.drift(),
        ["ToyII::CarryOut = 1 << 5 -> 1 << 9"]
    );
    assert!(
        formats("Domain<2>", "Domain<3>")
            .hover("VectorDomain")
            .ends_with("disagrees: the records need 3 << 3")
    );
}

#[test]
fn a_namesake_elsewhere_is_no_pair() {
    let mut toy = toy()
        .edit("ToyBaseInfo.h", "  IsPrivileged = 1 << 6,\n", "")
        .edit("ToyBaseInfo.h", "  DomainVector = 2 << DomainShift,\n", "")
        .edit(
            "ToyBaseInfo.h",
            "#endif",
            "namespace Other { enum { IsPrivileged = 1 << 2, VectorDomain = 7 }; }\n#endif",
        );
    assert_eq!(
        toy.hover("ToyInst.isPrivileged"),
        "TSFlags{6} = 1 << 6 = 0x40"
    );
    assert!(!toy.hover("VectorDomain").contains("Other"));
    assert_eq!(toy.drift(), [""; 0]);
}

#[test]
fn headers_come_from_the_settings_too_and_changes_on_disk_are_seen() {
    let top = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| {
        std::fs::create_dir_all(top.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(top.path().join(name), text).unwrap();
    };
    write("tablegen.toml", "headers = [\"cpp\"]");
    write(
        "td/T.td",
        "class I { bit isFast = 0; bits<8> TSFlags = 0; let TSFlags{4} = isFast; }",
    );
    write("cpp/Base.h", "#define START 4\n");
    write(
        "cpp/Flags.h",
        "enum {\n  FastPos = START,\n  FastMask = 1\n};\n",
    );
    let mut target = Target::open(&top.path().join("td/T.td"), Overrides::default());
    expect![[r#"
        TSFlags{4} = 1 << 4 = 0x10
        FastPos = 4  Flags.h:2
        FastMask = 1  Flags.h:3"#]]
    .assert_eq(&target.hover("I.isFast"));
    write("cpp/Base.h", "#define START (2 + 3)\n");
    target.db.poll(td_eval::Poll::Quick);
    assert_eq!(target.drift(), ["FastPos = 5 -> 4"]);
}

#[test]
fn layouts_show_ranges_gaps_and_what_an_overlap_leaves() {
    let mut toy = toy().add(
        "def Odd : RegInst<1, (outs), (ins), \"odd\", []> { let Inst{5-4} = 3; }
         class Joined<bits<2> a> { bits<3> b; bits<8> W = {a, 0b10, ?, b}; }",
    );
    expect![[r#"
        bits  source        value                  C++
        6     isPrivileged  0                      ToyII::IsPrivileged
        5     setsCarry     0                      ToyII::SetsCarry
        4-3   D.Value       0b01 (1) MemoryDomain  ToyII::DomainMemory
        2-0   Form.Value    0b010 (2) MemForm      ToyII::FormMem"#]]
    .assert_eq(&toy.hover("LOAD.TSFlags"));
    expect![[r#"
        bits   source      value          set in
        31-25  opcode      0b0000001 (1)  LongInst
        24-22  form.Value  0              LongInst
        21-18  rd                         LongInst
        17-14  rs1                        LongInst
        13-10  rs2                        RegInst
        9-6    0           0              RegInst
        5-4    3           0b11 (3)       the def
        3-0    0           0              RegInst"#]]
    .assert_eq(&toy.hover("Odd.Inst"));
    expect![[r#"
        bits  source    value
        7-6   Joined:a
        5-4   0b10      0b10 (2)
        3     (gap)     ?
        2-0   b"#]]
    .assert_eq(&toy.hover("Joined.W"));
    expect![[r#"
        asm      add $rd, $rs1, $imm
        outs     GPR:$rd
        ins      GPR:$rs1, simm12:$imm
          31      22   21 18   17 14   13 12   11 0
        | 0000001001 |  rd   |  rs1  |  ??   | imm  |
        pattern  (i32 (add GPR:$rs1, imm:$imm /*simm12*/))  complexity 7
        latency  1 in 2 models"#]]
    .assert_eq(&toy.hover("ADDri"));
    assert_eq!(toy.hover("R3.HWEncoding"), "");
}

#[test]
fn a_word_is_decoded() {
    let mut toy = toy();
    let a = toy.analysis();
    let holder = Holder::Class(a.snapshot.class("ToyInst").unwrap());
    let layout = td_llvm::layout::Layout::of(holder, a.snapshot.name("TSFlags").unwrap()).unwrap();
    expect![[r#"
        bits  source      value                  C++
        63-7  (gap)       0x1 (1)
        5     setsCarry   1                      ToyII::SetsCarry
        4-3   D.Value     0b10 (2) VectorDomain  ToyII::DomainVector
        2-0   Form.Value  0b001 (1) ImmForm      ToyII::FormImm"#]]
    .assert_eq(&backend::layout_table(&backend::decode(&a, &layout, 0xb1)));
}

#[test]
fn set_operators_keep_their_order() {
    for (set, members) in [
        ("(add R2, [R0, R2], (add R1))", "R2, R0, R1"),
        ("(sub LowGPR, R0, (sequence \"R%u\", 2, 6))", "R1, R7"),
        ("(and (add R9, R3, R1), LowGPR)", "R3, R1"),
        ("(shl LowGPR, 6)", "R6, R7"),
        ("(rotl (trunc GPR, 3), 4)", "R1, R2, R0"),
        ("(rotr (trunc GPR, 3), 1)", "R2, R0, R1"),
        ("(rotl (trunc GPR, 3), -1)", "R2, R0, R1"),
        ("(sequence \"R%d\", 9, 2, 3)", "R9, R6, R3"),
        ("(decimate LowGPR, 3)", "R0, R3, R6"),
        (
            "(interleave (add R0, R1, R2), (add V0, R0))",
            "R0, V0, R1, R2",
        ),
        ("(trunc Pairs, 2)", "R0_R1, R2_R3"),
        ("(rotl (shl GPR, 99), 1)", "It has no registers."),
        ("(decimate GPR, 0)", "decimate cannot take the number 0."),
        ("(sequence \"R%u\", 15, 1000000000)", "there is no def R16."),
        ("(sequence \"C%u\", 0, 0)", "C0 is a member of itself."),
        ("(add i32)", "i32 is not a register or a set of them."),
        ("(or R0)", "or is not an operator on sets."),
    ] {
        let hover = toy()
            .add(&format!(
                "def C0 : RegisterClass<\"Toy\", [i32], 32, {set}>;"
            ))
            .hover("C0");
        assert_eq!(
            hover.lines().next().unwrap().rsplit(": ").next().unwrap(),
            members,
            "{set}"
        );
    }
}

#[test]
fn registers_know_their_classes_and_patterns_are_no_sets() {
    let mut toy =
        toy().add("def Wide : RegisterClass<\"Toy\", [i64], 64, (add GPR)>; def P { dag d = (add GPR:$a, GPR:$b); }");
    expect![[r#"
        15 registers: R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14
        Superclasses: GPR
        Subclasses: LowGPR"#]]
    .assert_eq(&toy.hover("GPRnoSP"));
    expect![[r#"
        Sub-registers: L1 (lo16), H1 (hi16)
        Part of R0_R1
        Classes: LowGPR, GPRnoSP, GPR, Wide"#]]
    .assert_eq(&toy.hover("R1"));
    assert!(toy.hover("Wide").contains("\nThe same registers as GPR"));
    assert!(
        toy.hover("LowGPR.MemberList")
            .starts_with("8 registers: R0, R1")
    );
    assert_eq!(toy.hover("P.d"), "");
}

#[test]
fn lanes_are_dealt_to_inferred_indices_too() {
    expect![[r#"
        even           0x0000000000000003  32 bits, offset 0
        hi16           0x0000000000000001  16 bits, offset 16
        lo16           0x0000000000000002  16 bits, offset 0
        odd            0x000000000000000C  32 bits, offset 32
        odd_then_hi16  0x0000000000000004  16 bits, offset 48, inferred
        odd_then_lo16  0x0000000000000008  16 bits, offset 32, inferred

        The target uses 4 of the 64 lanes.
          2 lanes  odd   2 for the parts inside
          1 lane   hi16
          1 lane   lo16"#]]
    .assert_eq(&toy().lanes());
    expect![[r#"
        32 bits, offset 32
        Lane mask 0x000000000000000C, 2 lanes
        The target uses 4 of the 64 lanes."#]]
    .assert_eq(&toy().hover("odd"));
}

#[test]
fn lanes_go_on_past_the_budget() {
    let mut toy = toy().add(
        "foreach i = 0...69 in { def z#i : SubRegIndex<1, i>; def B#i : Register<\"b\">; }
         def All : Register<\"all\"> { let SubRegs = !foreach(i, !range(70), !cast<Register>(\"B\"#i));
           let SubRegIndices = !foreach(i, !range(70), !cast<SubRegIndex>(\"z\"#i)); }",
    );
    expect![[r#"
        1 bit, offset 69
        Lane mask 0x00000000000000800000000000000000, 1 lane
        The target needs 74 lanes, but LLVM has 64: they run out at z62."#]]
    .assert_eq(&toy.hover("z69"));
    assert!(toy.lanes().contains("70 lanes  z0 … z69 (70 indices)"));
}

#[test]
fn a_register_inside_itself_is_reported() {
    let source = "def Loop : Register<\"x\"> { let SubRegs = [!cast<Register>(\"Loop\")]; let SubRegIndices = [lo16]; }";
    assert_eq!(toy().add(source).lanes(), "`Loop` is a part of itself");
}

/// Halves of halves, then overlapping and strided tuples of any level.
fn random_target(random: &mut fastrand::Rng) -> String {
    let mut text =
        "include \"llvm/Target/Target.td\"\ndef TI : InstrInfo; def T : Target { let InstructionSet = TI; }\n"
            .to_owned();
    let levels = random.usize(1..4);
    text += "foreach i = 0...63 in def A0x#i : Register<\"a\">;\n";
    for level in 1..levels {
        let size = 8 << level;
        let below = level - 1;
        let covered = random.u8(..4).min(1);
        text += &format!(
            "def lo{level} : SubRegIndex<{size}>; def hi{level} : SubRegIndex<{size}, {size}>;
             foreach i = 0...{} in def A{level}x#i : Register<\"a\"> {{
               let SubRegs = !foreach(j, [0, 1], !cast<Register>(\"A{below}x\" # !add(i, i, j)));
               let SubRegIndices = [lo{level}, hi{level}]; let CoveredBySubRegs = {covered}; }}\n",
            (64 >> level) - 1
        );
    }
    let top = levels - 1;
    let stride = random.usize(1..3);
    text +=
        &format!("def C0 : RegisterClass<\"T\", [i32], 32, (sequence \"A{top}x%u\", 0, 11)>;\n");
    text += "foreach i = 0...4 in def part#i : SubRegIndex<64, !mul(i, 64)>;\n";
    for length in (2..6).filter(|_| random.bool()) {
        let column = |column| {
            (
                format!("part{column}"),
                format!("(shl C0, {})", column * stride),
            )
        };
        let (indices, sets): (Vec<_>, Vec<_>) = (0..length).map(column).unzip();
        text += &format!(
            "def T{length} : RegisterTuples<[{}], [{}]>;\n",
            indices.join(", "),
            sets.join(", ")
        );
        text += &format!(
            "def C{length} : RegisterClass<\"T\", [untyped], 32, (add T{length})> {{ let Size = 512; }}\n"
        );
    }
    text
}

#[test]
#[ignore = "needs llvm-tblgen-22"]
fn lane_masks_equal_those_of_llvm() {
    use std::process::Command;
    let includes = td_fixture::installed_includes();
    let top = tempfile::tempdir().unwrap();
    for seed in 0..12 {
        let root = top.path().join(format!("T{seed}.td"));
        std::fs::write(&root, random_target(&mut fastrand::Rng::with_seed(seed))).unwrap();
        let mut llvm = Command::new("llvm-tblgen-22");
        llvm.args(["-gen-register-info", "-register-info-debug", "-I"])
            .arg(&includes)
            .arg(&root);
        let output = llvm
            .arg("-o")
            .arg(top.path().join("out.inc"))
            .output()
            .unwrap();
        let debug = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{debug}");
        let index = |entry: &str| {
            entry
                .split_whitespace()
                .step_by(2)
                .take(2)
                .collect::<Vec<_>>()
                .join(" 0x")
                .replace(':', "")
        };
        let theirs: Vec<_> = debug.split("\nSubRegIndex ").skip(1).map(index).collect();
        let mut target = Target::open(
            &root,
            Overrides {
                include_dirs: vec![includes.clone()],
                ..Overrides::default()
            },
        );
        let lanes = target
            .analysis()
            .snapshot
            .derived::<td_llvm::registers::LanesOfRoot>()
            .0
            .clone()
            .unwrap();
        let ours: Vec<_> = lanes
            .indices
            .iter()
            .map(|index| format!("{} {}", index.name, index.mask))
            .collect();
        assert_eq!(ours, theirs, "seed {seed}");
    }
}

#[test]
fn equal_classes_are_the_same_registers() {
    let mut toy = toy().add("def Twin : RegisterClass<\"Toy\", [i32], 32, (add GPRnoSP)>;");
    expect![[r#"
        15 registers: R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12, R13, R14
        The same registers as GPRnoSP
        Superclasses: GPR
        Subclasses: LowGPR"#]]
    .assert_eq(&toy.hover("Twin"));
}

#[test]
fn an_encoding_is_drawn_in_its_size() {
    let mut toy =
        toy().add("def Halved : RegInst<1, (outs), (ins), \"half\", []> { let Size = 2; }");
    expect![[r#"
        asm      half
          15    14   13 10   9        0
        | rs1{1-0} |  rs2  | 0000000000 |
        latency  1 in 2 models"#]]
    .assert_eq(&toy.hover("Halved"));
}
