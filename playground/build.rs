//! Sets the module's memory: a stack for the deepest expression, and an end to what it may take.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
        println!("cargo::rustc-link-arg=--max-memory={}", 3 << 29);
    }
}
