//! The hosts file: one `host:port` on each line, in the order of the ranks.

use std::net::{IpAddr, Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::path::Path;

use crate::source::{Code, Diagnostic, Error, Reporter, Source, Span, offset_in};

const FILE_BYTES: usize = 1 << 20;
/// Every rank has a connection and three threads for each of the others.
const MOST_HOSTS: usize = 1024;

pub struct Host {
    pub address: String,
    pub span: Span,
    name: String,
    port: u16,
}

impl Host {
    fn parse(span: Span) -> Result<Host, Diagnostic> {
        let address = span.text().to_lowercase();
        let wrong = |message: &str, label: &str| {
            Diagnostic::new(Code::Cluster, message)
                .at(&span, label)
                .help("write one `host:port` on each line, as in `node1:7000` or `[fd00::1]:7000`")
        };
        if address.contains(|c: char| c.is_whitespace() || ",;\"'/@=".contains(c)) {
            return Err(wrong("this line is not one address", "expected `host:port`")
                .help("a comment begins with `#`"));
        }
        let Some((name, port)) = address.rsplit_once(':').filter(|_| !address.ends_with(']'))
        else {
            return Err(wrong("this host has no port", "add one, such as `:7000`"));
        };
        let bracketed = name.strip_prefix('[').and_then(|name| name.strip_suffix(']'));
        let is_name = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
        let name = match bracketed {
            Some(inside) if inside.parse::<Ipv6Addr>().is_ok() => inside,
            None if !name.is_empty() && name.chars().all(is_name) => name,
            _ => return Err(wrong("this is not a host's name or address", "expected `host:port`")),
        };
        let Some(port) = port.parse().ok().filter(|&port| port != 0) else {
            return Err(wrong("a port is a number from 1 to 65535", "in this address"));
        };
        if name.parse().is_ok_and(|ip: IpAddr| ip.is_unspecified()) {
            return Err(wrong("other ranks cannot connect to this address", "names no machine"));
        }
        Ok(Host { name: name.to_owned(), port, address, span })
    }

    pub fn resolve(&self) -> Result<Vec<SocketAddr>, Diagnostic> {
        let found = (self.name.as_str(), self.port).to_socket_addrs().map_err(|error| {
            Diagnostic::new(Code::Cluster, format!("cannot find the host `{}`: {error}", self.name))
                .at(&self.span, "listed here")
        })?;
        // A name such as `0` stands for every interface, which no line may.
        Ok(found.filter(|address| !address.ip().is_unspecified()).collect())
    }
}

pub fn read(path: &Path) -> Result<Vec<Host>, Error> {
    let source = Source::open(path, FILE_BYTES)?;
    let (mut hosts, mut reporter) = (Vec::<Host>::new(), Reporter::default());
    let lines = source.text.lines().map(|line| line.split('#').next().unwrap_or(line).trim());
    for (rank, line) in lines.filter(|line| !line.is_empty()).enumerate() {
        let start = offset_in(&source.text, line);
        let span = source.span(start..start + line.len());
        if rank == MOST_HOSTS {
            let message = format!("a search can have at most {MOST_HOSTS} ranks");
            return Err(Diagnostic::new(Code::Limit, message).at(&span, "one too many").into());
        }
        let host = Host::parse(span).and_then(|host| {
            match hosts.iter().find(|it| (&it.name, it.port) == (&host.name, host.port)) {
                Some(first) => Err(Diagnostic::new(Code::Cluster, "two ranks have one address")
                    .at(&host.span, "listed again")
                    .at(&first.span, "first listed here")
                    .help("ranks on one machine need a port each")),
                None => Ok(host),
            }
        });
        hosts.extend(reporter.check(host));
    }
    if hosts.is_empty() && reporter.error_count() == 0 {
        let error = Diagnostic::new(Code::Cluster, format!("`{}` lists no hosts", source.name));
        reporter.report(error.help("write one `host:port` on each line"));
    }
    Ok(reporter.finish(Ok(hosts))?.0)
}
