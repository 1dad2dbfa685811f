//! Tells the crate whether it is being built without optimisation.
//!
//! Such a build gives every inlined temporary a stack slot of its own, and a whole kernel would take
//! megabytes. There, each function that is a `snippet!` is left as a call, as are the larger parts of a
//! search.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
}
