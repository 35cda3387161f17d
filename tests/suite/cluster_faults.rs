//! Ranks that differ, die, hang or never come, and callers that are no ranks.
#![cfg(all(feature = "cluster", unix))]

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::common::ranks::{ENDLESS, FIELD, Site, assert_fails, finish_alike, wait_for};

fn connect(port: u16) -> TcpStream {
    wait_for("a rank to listen", || TcpStream::connect(("127.0.0.1", port)).ok())
}

#[test]
fn a_killed_rank_is_named_by_the_others() {
    for victim in [0, 2] {
        let site = Site::new(3);
        let mut all = site.start_endless("");
        drop(all.remove(victim));
        for survivor in all {
            assert_fails(&survivor.finish(), &format!("{} closed", site.name(victim)));
        }
    }
}

#[test]
fn a_frozen_rank_is_named_by_the_others() {
    let site = Site::new(3);
    let mut all = site.start_endless("--peer-timeout 4s");
    let frozen = all.remove(1);
    frozen.signal("STOP");
    for survivor in all {
        assert_fails(&survivor.finish(), &format!("{} has not answered for 4s", site.name(1)));
    }
}

#[test]
fn a_rank_that_never_comes_is_named() {
    for (present, absent) in [(0, 1), (1, 0)] {
        let site = Site::new(2);
        let run = site.start(present, "$DIR/field.toml --connect-timeout 100ms").finish();
        assert_fails(&run, &format!("{} did not arrive within 100ms", site.name(absent)));
    }
}

#[test]
fn ranks_that_differ_refuse_to_start_and_say_how() {
    let site = Site::new(3);
    site.write("other.toml", FIELD.replace("% 7", "% 5"));
    for (odd, difference) in [
        ("other.toml", "the puzzle file differs"),
        ("field.toml --set base=2", "a param differs"),
        ("field.toml --set x=1", "the start is `"),
        ("field.toml --heuristic zero", "the heuristic is `"),
        ("field.toml --backend interpreter", "the back end is `"),
        ("field.toml --checkpoint $DIR/saved", "`--checkpoint` is `"),
    ] {
        let files = ["field.toml", odd, "field.toml"].into_iter().enumerate();
        let all: Vec<_> =
            files.map(|(rank, file)| site.start(rank, &format!("$DIR/{file}"))).collect();
        all.into_iter().for_each(|process| assert_fails(&process.finish(), difference));
    }
}

#[test]
fn a_port_in_use_is_reported() {
    let (site, taken) = (Site::new(1), TcpListener::bind("127.0.0.1:0").unwrap());
    site.write_hosts("hosts", &[taken.local_addr().unwrap().port()]);
    assert_fails(&site.run("$DIR/field.toml"), "cannot listen on");
}

#[test]
fn stray_connections_do_no_harm() {
    let site = Site::new(2);
    let first = site.start(0, "$DIR/field.toml --print cost");
    let _silent: Vec<_> = (0..80).map(|_| connect(site.ports[0])).collect();
    for bytes in [&b""[..], b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", &[0xff; 4096], &[0; 4096]]
    {
        let _may_be_cut_off = connect(site.ports[0]).write_all(bytes);
    }
    let run = finish_alike(vec![first, site.start(1, "$DIR/field.toml --print cost")]);
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("238\n", ""));
}

#[test]
fn only_a_rank_with_the_secret_is_let_in() {
    let site = Site::new(2);
    site.write("ours", "open sesame\n");
    site.write("ours-from-windows", "\u{feff}open sesame\r\n");
    site.write("theirs", "open barley\n");
    site.write("blank", "\n");
    let start = |rank, secret: &str| {
        let option = if secret.is_empty() { "" } else { &format!("--secret-file $DIR/{secret}") };
        site.start(rank, &format!("$DIR/field.toml --print cost {option}"))
    };
    let first = start(0, "ours");
    for secret in ["theirs", ""] {
        assert_fails(&start(1, secret).finish(), "does not have the same secret");
    }
    assert_fails(&start(1, "blank").finish(), "holds no secret");
    let run = finish_alike(vec![first, start(1, "ours-from-windows")]);
    assert_eq!(run.stdout, "238\n");
    assert!(run.stderr.contains("had another secret"), "{}", run.stderr);
}

#[test]
fn data_that_is_damaged_on_the_way_ends_the_search() {
    let (site, relay) = (Site::new(2), TcpListener::bind("127.0.0.1:0").unwrap());
    site.write_hosts("detour", &[relay.local_addr().unwrap().port(), site.ports[1]]);
    let endless = format!("$DIR/field.toml {ENDLESS}");
    let all = [site.start(0, &endless), site.start(1, &format!("{endless} --hosts $DIR/detour"))];
    let (near, far) = (relay.accept().unwrap().0, connect(site.ports[0]));
    std::thread::scope(|scope| {
        scope.spawn(|| io::copy(&mut &far, &mut &near));
        scope.spawn(|| {
            let mut byte = [0];
            io::copy(&mut (&near).take(20_000), &mut &far)?;
            (&near).read_exact(&mut byte)?;
            io::copy(&mut (&[byte[0] ^ 4][..]).chain(&near), &mut &far)
        });
        let [first, second] = all.map(|process| process.finish());
        assert_fails(&first, &format!("{} sent damaged data", site.name(1)));
        assert_fails(&second, "solve::cluster");
    });
}

#[test]
fn ctrl_c_on_one_rank_interrupts_all() {
    let site = Site::new(3);
    let all = site.start_endless("--json");
    all[1].signal("INT");
    let run = finish_alike(all);
    assert_eq!((run.code, &run.json()["status"]), (130, &"interrupted".into()));
}
