//! As much of telnet as a transparent byte stream needs (RFC 854 and 856).

const IAC: u8 = 255;
const DONT: u8 = 254;
const DO: u8 = 253;
const WONT: u8 = 252;
const WILL: u8 = 251;
const BEGIN_PARAMETERS: u8 = 250;
const END_PARAMETERS: u8 = 240;

const BINARY: u8 = 0;
const ECHO: u8 = 1;
const NO_GO_AHEAD: u8 = 3;

/// Asks for binary transmission both ways.
pub const GREETING: [u8; 6] = [IAC, WILL, BINARY, IAC, DO, BINARY];

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Data,
    AfterReturn,
    Command,
    Option(u8),
    Parameters,
    ParametersCommand,
}

/// The options that one end has switched on, or that the greeting asked of it.
struct Options([bool; 256]);

impl Default for Options {
    fn default() -> Self {
        Self(std::array::from_fn(|option| option == usize::from(BINARY)))
    }
}

#[derive(Default)]
pub struct Telnet {
    state: State,
    ours: Options,
    theirs: Options,
    /// Whether the server has agreed to take, and to give, binary data.
    sends_binary: bool,
    hears_binary: bool,
}

impl Telnet {
    /// The data in these bytes, and the answer that is owed to the server.
    pub fn decode(&mut self, bytes: &[u8]) -> (Vec<u8>, Vec<u8>) {
        let (mut data, mut answer) = (Vec::new(), Vec::new());
        for &byte in bytes {
            self.state = match (self.state, byte) {
                (State::Data | State::AfterReturn, IAC) => State::Command,
                (State::AfterReturn, 0) => State::Data,
                (State::Data | State::AfterReturn, _) | (State::Command, IAC) => {
                    data.push(byte);
                    match byte == b'\r' && !self.hears_binary {
                        true => State::AfterReturn,
                        false => State::Data,
                    }
                }
                (State::Command, WILL..=DONT) => State::Option(byte),
                (State::Command, BEGIN_PARAMETERS) => State::Parameters,
                (State::Command, _) | (State::ParametersCommand, END_PARAMETERS) => State::Data,
                (State::Option(verb), _) => {
                    let reply = self.negotiate(verb, byte);
                    answer.extend(reply.into_iter().flat_map(|verb| [IAC, verb, byte]));
                    State::Data
                }
                (State::Parameters, IAC) => State::ParametersCommand,
                (State::Parameters | State::ParametersCommand, _) => State::Parameters,
            };
        }
        (data, answer)
    }

    /// A request for what already holds gets no reply, or the two ends would never stop.
    fn negotiate(&mut self, verb: u8, option: u8) -> Option<u8> {
        let asked = matches!(verb, DO | WILL);
        let (options, binary, yes, no) = match verb {
            DO | DONT => (&mut self.ours, &mut self.sends_binary, WILL, WONT),
            _ => (&mut self.theirs, &mut self.hears_binary, DO, DONT),
        };
        if option == BINARY {
            *binary = asked;
        }
        let on = &mut options.0[usize::from(option)];
        if *on == asked {
            return None;
        }
        *on = asked && (matches!(option, BINARY | NO_GO_AHEAD) || (verb, option) == (WILL, ECHO));
        Some(if *on { yes } else { no })
    }

    pub fn encode(&self, data: &[u8]) -> Vec<u8> {
        let escaped = |&byte: &u8| {
            let extra = match byte {
                IAC => Some(IAC),
                b'\r' if !self.sends_binary => Some(0),
                _ => None,
            };
            [byte].into_iter().chain(extra)
        };
        data.iter().flat_map(escaped).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_answered_and_removed_wherever_a_read_ends() {
        let stream = b"a\xff\xfb\x01b\xff\xfd\x18\xff\xfa\x2c\xff\xff\x01\xff\xf0\xff\xff\r\0c\xff\xfb\x01\xff\xf1";
        for cut in 0..stream.len() {
            let mut telnet = Telnet::default();
            let (first, second) = (telnet.decode(&stream[..cut]), telnet.decode(&stream[cut..]));
            assert_eq!([first.0, second.0].concat(), b"ab\xff\rc");
            assert_eq!([first.1, second.1].concat(), [IAC, DO, ECHO, IAC, WONT, 24]);
        }
    }

    #[test]
    fn a_return_is_padded_until_the_server_takes_binary() {
        let mut telnet = Telnet::default();
        assert_eq!(telnet.encode(b"\r\xff"), b"\r\0\xff\xff");
        assert_eq!(telnet.decode(&[IAC, DO, BINARY]), (vec![], vec![]));
        assert_eq!(telnet.encode(b"\r\xff"), b"\r\xff\xff");
    }
}
