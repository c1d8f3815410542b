//! The corners of the commands about encodings, schedules and features.

use expect_test::{Expect, expect};

use crate::{Folder, TOY};

fn on_toy(script: &str, expected: Expect) {
    expected.assert_eq(&Folder::new().transcript(&[TOY], script));
}

/// Bytes of variable length, a mirrored `Inst`, and itineraries.
fn on_own(source: &str, script: &str, expected: Expect) {
    let folder = Folder::new();
    let classes = "def outs; def ins; class Operand; def imm : Operand;
class Instruction { dag OutOperandList = (outs); dag InOperandList = (ins imm:$n); string AsmString = \"op $n\"; int Size = 1; }\n";
    folder.write("a.td", &format!("{classes}{source}"));
    expected.assert_eq(&folder.transcript(&["a.td"], script));
}

#[test]
fn bytes_are_read_in_the_order_that_fits() {
    on_toy(
        ":disasm 0xca 0x20 0x00 0x8c 0x04 0x02 0xff\n:disasm [0x02,0x04,0x8c,0x00]\n:disasm 0xffffffff\n:disasm 1 256\n:disasm 0xfg",
        expect![[r#"
        MOVE  move r1, r2
          0x20ca, little-endian; rd = r1, rs = r2

        ADDrr  add r1, r2, r3
          0x02048c00, little-endian; rd = r1, rs1 = r2, rs2 = r3
          rs2 is the raw field 0x3; in C++, decodeScalarSrc decodes it

        left over, with no instruction at the start: 1 byte
        ADDrr  add r1, r2, r3
          0x02048c00, big-endian; rd = r1, rs1 = r2, rs2 = r3
          rs2 is the raw field 0x3; in C++, decodeScalarSrc decodes it
        no instruction has these bits
        error: `256` is not a byte; write each as in `0x1f`
        error: `0xfg` is not a number of at most 256 bits; write a word as in `0x1f`
    "#]],
    );
}

#[test]
fn an_order_a_processor_and_a_namespace_narrow_the_matches() {
    on_toy(
        ":disasm 0x00 0x8c 0x04 0x34 big\n:disasm 0x34048c00 on toy-fast\n:disasm 0x34048c00 on toy-small\n:disasm 0x34048c00 in Nowhere\n:encode add r1, r2, 4000",
        expect![[r#"
            no instruction has these bits
            MAC  mac r1, r2, r3
              rd = r1, rs1 = r2, rs2 = r3; needs HasMac
            no instruction has these bits
            error: no instruction is in the decoder namespace `Nowhere`
            0x02448fa0  ADDri
              `imm` has its top bit set; if C++ takes that for a sign, the number is too large
        "#]],
    );
}

#[test]
fn encode_says_why_it_cannot() {
    on_toy(
        ":encode Toy::ADDri rd=R1 rs1=r2 imm=-2048\n:encode load r1, [r2, #4]\n:encode add r1, r2, 4096\n:encode ADDri r1 r2 -2049
:encode MOVE r1 r9\n:encode MOVE r1\n:encode MOVE rx=r1\n:encode CLEAR r1 r2\n:encode jump r1",
        expect![[r#"
            0x02448800  ADDri
            0x10848004  LOAD
            error: in `ADDrr`, `rs2` is a `ScalarSrc`, which has no register `4096`; in `ADDri`, `imm` has only the bits 11-0, and 4096 does not fit those
            error: in `ADDri`, `imm` has only the bits 11-0, and -2049 does not fit those
            error: in `MOVE`, `rs` is a `LowGPR`, which has no register `r9`
            error: `MOVE` needs a value for `rs`; it encodes `rd`, `rs`
            error: `MOVE` has no operand `rx`; it encodes `rd`, `rs`
            error: `CLEAR` has no encoding in `Inst`
            error: no instruction is named or written like `jump r1`; aliases and what C++ parses are not read
        "#]],
    );
}

#[test]
fn every_word_that_is_encoded_disassembles_to_its_line() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut line = || {
        let [a, b, c] = [(); 3].map(|_| rng.u8(0..8));
        match rng.u8(0..4) {
            0 => format!("mac r{a}, r{b}, r{c}"),
            1 => format!("store r{a}, [r{b}, {}]", rng.u16(0..4096)),
            2 => format!("fmul.d f{a}, f{b}, f{c}"),
            _ => format!("move r{a}, r{b}"),
        }
    };
    let lines: Vec<_> = (0..40).map(|_| line()).collect();
    let ask = |script: String| -> Vec<serde_json::Value> {
        Folder::new()
            .transcript(&["--json", TOY], &script)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    let words = ask(lines
        .iter()
        .map(|line| format!(":encode {line}\n"))
        .collect());
    let back = ask(words
        .iter()
        .map(|word| {
            format!(
                ":disasm {}\n",
                word["encodings"][0]["word"].as_str().unwrap()
            )
        })
        .collect());
    assert_eq!(
        back.iter()
            .map(|found| found["matches"][0]["text"].as_str().unwrap())
            .collect::<Vec<_>>(),
        lines
    );
}

#[test]
fn free_takes_its_bits_from_an_instruction() {
    on_toy(
        ":free 10-9 like MOVE\n:free 31-0\n:free 3-0 7-4=16\n:free 3-0 in Other",
        expect![[r#"
        bits 10-9 of 00100__011______: 2 of 4 values are free
        0b00 (0)              MOVE
        0b01 (1)              READCTL
        0b10 (2) to 0b11 (3)  free
        error: `:free` lists the values of at most 12 bits, and 31-0 has 32
        error: `16` is not a number of 4 bits
        error: no instruction is in the decoder namespace `Other`
    "#]],
    );
}

#[test]
fn encodings_may_be_dags_or_count_from_the_top() {
    on_own(
        "def ascend; def descend; def slice;
def LONG : Instruction { dag Inst = (ascend (descend 0b1010, (slice \"$n\", 11, 8)), (slice \"$n\", 7, 0)); }",
        ":encode op 0x123\n:disasm 0x23a1",
        expect![[r#"
            0x23a1  LONG
            LONG  op 291
              n = 291
        "#]],
    );
    on_own(
        "class Target { Operand InstructionSet; } def Info : Operand { bit isLittleEndianEncoding = true; } def T : Target { let InstructionSet = Info; }
def TOP : Instruction { bits<4> n; bits<8> Inst; let Inst{0-3} = 0b1100; let Inst{4-7} = n; }",
        ":encode op 1\n:disasm 0xc3",
        expect![[r#"
            0xc1  TOP
            TOP  op 3
              n = 3
        "#]],
    );
}

#[test]
fn a_model_may_have_only_itineraries() {
    on_own(
        "class Named; def Alu : Named; def Slow : Named;
class Stage<int cycles> { int Cycles = cycles; list<Named> Units = [Alu]; }
class Data { Named TheClass = Slow; list<Stage> Stages = [Stage<1>, Stage<3>]; }
class Processor { string Name = \"old\"; } def : Processor { Named ProcItin = ?; }
def Itineraries : Named { list<Data> IID = [Data<>]; }
def : Processor { let Name = \"older\"; Named ProcItin = Itineraries; }
def DIV : Instruction { Named Itinerary = Slow; }",
        ":sched DIV older\n:sched DIV old\n:sched DIV odler\n:sched Alu",
        expect![[r#"
            DIV in Itineraries, decided by Data at a.td:7
            latency 4, 1 micro-op, on Alu, Alu (3 cycles)
            error: `old` has no scheduling model
            error: no processor is named `odler`; did you mean `older`?
            error: `Alu` is neither an instruction nor a `SchedWrite`
        "#]],
    );
}

#[test]
fn the_answers_in_json() {
    let transcript = Folder::new().transcript(
        &["--json", TOY],
        ":sched Toy::SUBrr toy-fast\n:features +mac\n:free 10-9 like MOVE",
    );
    let answers: Vec<serde_json::Value> = transcript
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let picked = [
        &answers[0]["latency"],
        &answers[0]["variants"][0]["when"],
        &answers[0]["units"],
        &answers[1],
        &answers[2]["values"][2],
    ];
    expect![[r#"
        1
        ["SameInputs"]
        [{"cycles":1,"unit":"FastAlu"}]
        {"cpus":["toy-fast"],"feature":"mac","features":[{"implied_by":null,"is_tuning":false,"name":"mul","record":"FeatureMul"}],"instructions":["MAC"],"record":"FeatureMac"}
        {"first":2,"free":true,"instructions":[],"last":3}"#]].assert_eq(&picked.map(ToString::to_string).join("\n"));
}
