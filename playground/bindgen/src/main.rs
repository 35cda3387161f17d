//! `bindgen MODULE FOLDER` does the job of the `wasm-bindgen` command. That must be of the same
//! version as the crate, and here one lock file sees to it.

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let [_, module, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: bindgen MODULE FOLDER".into());
    };
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("solve").web(true)?.typescript(true);
    Ok(bindgen.generate(folder)?)
}
