//! The constants that are read out of a header.

use td_cpp::{Header, constants};
use td_eval::Database;

fn read(text: &str) -> Vec<String> {
    let file = Database::in_memory().file("a.h".as_ref());
    constants(&[(file, &Header::parse(text))])
        .iter()
        .map(ToString::to_string)
        .collect()
}

#[test]
fn enumerators_count_on_and_keep_their_shift() {
    let text = "namespace llvm::X { enum : uint64_t { A, B = 010, C, // c\n D = UINT64_C(3) << C, E = D | 0b100 << C };
                enum class K { F = X::B + 1'0u }; }";
    assert_eq!(
        read(text),
        [
            "X::A = 0",
            "X::B = 8",
            "X::C = 9",
            "X::D = 3 << 9",
            "X::E = 7 << 9",
            "X::K::F = 18"
        ]
    );
}

#[test]
fn variables_casts_and_macros_are_evaluated() {
    let text = "#define AT(X) ((X) << POS) // why\n#define POS 4\nconstexpr unsigned A = AT(2), B{(unsigned)5};
                struct S { static const int C = static_cast<int>(B > 2 ? 0xF0 & ~0x10 : 0); }; int variable = 1;
                inline int f() { const int local = 1; return local; }";
    assert_eq!(read(text), ["POS = 4", "A = 2 << 4", "B = 5", "S::C = 224"]);
}

#[test]
fn the_nearest_scope_wins() {
    let text = "enum { S = 1 }; namespace A { enum { S = 2, V = 1 << S }; } namespace B { enum { V = 1 << S }; }";
    assert_eq!(
        read(text),
        ["S = 1", "A::S = 2", "A::V = 1 << 2", "B::V = 1 << 1"]
    );
}

#[test]
fn what_is_in_doubt_is_left_out() {
    assert_eq!(
        read("#if X\nconst int A = 1;\n#else\nconst int A = 2;\n#endif\nconst int B = A;"),
        [""; 0]
    );
    assert_eq!(
        read("enum { A = f(1), B, C = 1 / 0, D = 1 << 64, E = Absent, F = 2 };"),
        ["F = 2"]
    );
    assert_eq!(
        read("enum { A,\n#ifdef X\nB,\n#endif\nC, D = 7 };"),
        ["A = 0", "D = 7"]
    );
}

#[test]
fn runaway_headers_end() {
    assert_eq!(
        read("#define A B\n#define B A\n#define F(x) F(x) + F(x)\nconst int C = F(1);"),
        [""; 0]
    );
    assert_eq!(
        read(&format!(
            "const int A = {}1{};",
            "(".repeat(5000),
            ")".repeat(5000)
        )),
        [""; 0]
    );
}
