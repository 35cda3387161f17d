//! Data that is read by patterns.

use puzzle_solve::{Error, Options, Puzzle};

/// The value of `report` for this `[input]`, on `data` or else on the example.
fn read(input: &str, report: &str, data: Option<&str>) -> Result<String, Error> {
    let text = format!(
        "state.x.start = true\ngoal.when = 'x'\nreport.it = \"{report}\"\n[input]\n{input}"
    );
    let mut puzzle = Puzzle::from_toml("test.toml", &text)?;
    if let Some(data) = data {
        puzzle = puzzle.instances("data", data.as_bytes())?.next().unwrap()?;
    }
    let outcome = puzzle.solve(&Options::default())?;
    let json: serde_json::Value = serde_json::from_str(&outcome.to_json()).unwrap();
    Ok(json["report"]["it"].to_string().replace('"', "'"))
}

const ROOMS: &str = r#"
line = "You are in {first:room}."
lines = "Room {room} holds {gold}; doors to {doors*:room}"
example = "You are in A.\nRoom A holds 1; doors to A"
"#;
const HOUSE: &str = "Room Hall holds 0; doors to Attic, Den\nYou are in Den.\nRoom Attic holds -7; doors to\nRoom Den holds 3; doors to Hall\n";

#[test]
fn holes_become_values_lists_and_references_however_the_file_was_saved() {
    let spaced = format!("\u{feff}\n{}", HOUSE.replace(' ', " \t").replace('\n', " \r\n\r\n"));
    for data in [HOUSE, &spaced, &HOUSE.replace("Room", "ROOM").replace("; ", ";")] {
        let found =
            ["first", "room", "gold", "doors"].map(|it| read(ROOMS, it, Some(data)).unwrap());
        assert_eq!(found, ["2", "['Hall','Attic','Den']", "[0,-7,3]", "[[1,2],[],[0]]"]);
    }
}

#[test]
fn each_kind_of_hole_takes_what_the_manual_says() {
    for (keys, example, report, wanted) in [
        (
            "lines = '{turn}{n:int}'",
            "R12\\nLL-3",
            "[turn, [str(i) for i in n]]",
            "[['R','LL'],['12','-3']]",
        ),
        ("lines = '{w}x{h}'", "10x20\\n3x4", "w + h", "[10,3,20,4]"),
        (
            "lines = '{a...} to {b...} = {_}'",
            "New York to Rome = 5",
            "a + b",
            "['New York','Rome']",
        ),
        ("lines = ['+{up}', '-{down}']", "+1\\n-2\\n+3", "[up, down]", "[[1,3],[2]]"),
        ("lines = '{{{k}: {v}}}'", "{a: 0.5}", "v", "[0.5]"),
        ("line = ['{word}', '{ns*}']", "abc\\n1, 2", "ns + [len(word)]", "[1,2,3]"),
        ("matches = '{n:int}'", "x=-3, y=4-5\\nnone", "n", "[[-3,4,5],[]]"),
        ("matches = ['{c} cat', '{c}-dog']", "a big-dog, a red cat.", "c", "[['big','red']]"),
        (
            "sections = [{ board = 'map' }, { lines = '{n}' }]",
            "#.\\n.#\\n\\n7",
            "[rows(map)] + n",
            "[2,7]",
        ),
    ] {
        let input = format!("{keys}\nexample = \"{example}\"");
        assert_eq!(read(&input, report, None).unwrap(), wanted, "{keys}");
        assert_eq!(
            read(&input, report, Some(&example.replace("\\n", "\n"))).unwrap(),
            wanted,
            "{keys}"
        );
    }
}

#[test]
fn bad_data_is_shown_where_it_goes_wrong() {
    for (from, to, message, place) in [
        ("holds 3", "has 3", "a line fits no pattern", "has"),
        ("holds 3", "holds 3 coins", "a line fits no pattern", "coins;"),
        ("holds 3", "holds lots", "`lots` is not a value of `gold`", "lots"),
        ("to Hall", "to Hal", "no record has the `room` `Hal`", "Hal"),
        ("Room Attic", "Room Hall", "two records are named `Hall`", "Hall"),
        ("You are in Den.\n", "", "a line is missing", "Room Den holds 3; doors to Hall"),
    ] {
        let data = HOUSE.replace(from, to);
        let error = read(ROOMS, "1", Some(&data)).unwrap_err();
        let span = error.diagnostics()[0].spans().remove(0);
        assert_eq!((error.to_string().as_str(), &data[span.range]), (message, place));
    }
}

#[test]
fn a_bad_pattern_is_an_error_of_the_puzzle() {
    for (input, message) in [
        ("lines = '{a'", "a brace has no partner"),
        ("lines = '{a b}'", "a hole needs a name"),
        ("lines = '{a}'", "there is no param or variable `a`"),
        ("lines = '{x}'", "`x` is a single value"),
        ("lines = '{a:b}'", "there is no column `b`"),
        ("line = '{x} {x}'", "two holes are named `x`"),
        ("line = '{x}'\nread = 'x'", "`[input]` says twice how to read the data"),
        ("example = '1'", "an example needs patterns to be read by"),
    ] {
        assert_eq!(read(input, "1", None).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_long_line_that_nearly_fits_is_refused_without_trying_every_way_to_cut_it() {
    let input = "lines = '{a*} {b*} {c*} {d*} end'\nexample = '1 2 3 4 end'";
    let error = read(input, "1", Some(&"1 ".repeat(5_000))).unwrap_err();
    assert_eq!(error.to_string(), "a line fits no pattern");
}

#[test]
fn damaged_records_never_panic() {
    let mut read_well = 0;
    for mut random in (0..150).map(fastrand::Rng::with_seed) {
        let (mut data, at) = (HOUSE.to_owned(), random.usize(..HOUSE.len() - 3));
        data.replace_range(
            at..at + random.usize(..3),
            random.choice(["", "é", "\n", " ", ",", "-"]).unwrap(),
        );
        read_well += usize::from(read(ROOMS, "doors", Some(&data)).is_ok());
        let _either =
            read("matches = ['{a} {b:int}', '{c}o']\nexample = 'a 1 to'", "1", Some(&data));
    }
    assert!(read_well > 0);
}
