//! Mistakes that must not compile, with the message that each gets. After a deliberate change, run
//! this with `TRYBUILD=overwrite` and read the difference.

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/misuse/*.rs");
}
