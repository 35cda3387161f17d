//! The command's options for a caller that has no command line.

use puzzle_solve::Options;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::args::QuestionArgs;

/// What the command makes of the flags with these names and values, or why it refuses them.
pub fn options(json: &str) -> Result<Options, String> {
    let keywords: Map<String, Value> = serde_json::from_str(json).map_err(|it| it.to_string())?;
    // One at a time, so that an error can name its keyword.
    for (name, value) in &keywords {
        QuestionArgs::deserialize(&json!({ name: value })).map_err(|it| format!("{name}: {it}"))?;
    }
    let args = QuestionArgs::deserialize(&Value::Object(keywords)).map_err(|it| it.to_string())?;
    let options = args.options();
    match args.checkpoint.resume && options.checkpoint.is_none() {
        true => Err("resume: there is no checkpoint to go on from".to_owned()),
        false => Ok(options),
    }
}
