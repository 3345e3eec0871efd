//! The text of a profile: a line with the version, lines of `name = value`, and `end`.

use super::retired::RETIRED_FIELDS;
use super::{Identity, TuningProfile};
use crate::error::{Error, Result, invalid};
use crate::policy::FIELDS;
use std::collections::BTreeMap;

const HEADING: &str = "vksort profile";
/// It rises only if older releases would misread a profile. They refuse a new field by its name.
const VERSION: u32 = 1;
/// Without a last line, a file that was cut short would pass for one with fewer fields.
const END: &str = "end";
const COMMENT: char = '#';

/// `text` without the characters that would end a line or start a comment, so that it reads back unchanged.
pub(super) fn as_value(text: &str) -> String {
    text.replace(|letter: char| letter == COMMENT || letter.is_control(), " ").trim().into()
}

pub(super) fn write(device: &Identity, fields: impl Iterator<Item = (&'static str, u32)>, notes: &[String]) -> String {
    let Identity { name, vendor_id, device_id } = device;
    let mut lines = vec![format!("{HEADING} {VERSION}")];
    lines.extend(notes.iter().map(|note| format!("{COMMENT} {}", as_value(note))));
    lines.push(format!("device = {name}\nvendor_id = {vendor_id:#06x}\ndevice_id = {device_id:#06x}\n"));
    lines.extend(fields.map(|(name, value)| format!("{name} = {value}")));
    lines.push(format!("{END}\n"));
    lines.join("\n")
}

pub(super) fn parse(contents: &[u8]) -> Result<TuningProfile> {
    let text = decode(contents)?;
    let lines = (1..).zip(text.lines().map(|line| line.split(COMMENT).next().unwrap_or_default().trim()));
    let lines: Vec<(u32, &str)> = lines.filter(|(_, line)| !line.is_empty()).collect();
    let Some(((_, heading), rest)) = lines.split_first() else { return invalid("the profile is empty") };
    check_heading(heading)?;
    let Some(end) = rest.iter().position(|(_, line)| line.eq_ignore_ascii_case(END)) else {
        return invalid(format!("the profile is cut short: its last line must be `{END}`"));
    };
    if let Some((number, _)) = rest.get(end + 1) {
        return damaged(*number, &format!("there is more after `{END}`"));
    }

    let mut entries = Entries::read(&rest[..end])?;
    let device = Identity {
        name: entries.required("device")?.value.into(),
        vendor_id: entries.required("vendor_id")?.number()?,
        device_id: entries.required("device_id")?.number()?,
    };
    let mut fields = BTreeMap::new();
    for field in FIELDS {
        if let Some(entry) = entries.0.remove(field.name) {
            let value = field.legal.check(field.name, entry.number()?);
            fields.insert(field.name, value.or_else(|cause| damaged(entry.line, &cause))?);
        }
    }
    let unknown = entries.0.iter().filter(|(name, _)| !RETIRED_FIELDS.contains(&name.as_str()));
    if let Some((name, entry)) = unknown.min_by_key(|(_, entry)| entry.line) {
        let names = FIELDS.iter().map(|field| field.name).collect::<Vec<_>>().join(", ");
        let cause = format!("no field is called {name}. Correct it, or update vksort if a newer one wrote it");
        return damaged(entry.line, &format!("{cause}. The fields are: {names}"));
    }
    Ok(TuningProfile { device, fields, ignored: entries.0.into_keys().collect() })
}

/// Takes UTF-8 with any system's line ends. Other bytes do no harm in a comment, and anywhere else they are an error.
fn decode(contents: &[u8]) -> Result<String> {
    let text = String::from_utf8_lossy(contents);
    // Editors may add a byte order mark, and C callers may count the end of their string.
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches('\0');
    if text.contains('\0') {
        return invalid("the profile holds NUL bytes, as UTF-16 does: save it as UTF-8");
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn check_heading(heading: &str) -> Result<()> {
    match heading.to_lowercase().strip_prefix(HEADING).and_then(|version| version.trim().parse::<u32>().ok()) {
        Some(1..=VERSION) => Ok(()),
        Some(newer @ 1..) => Err(Error::Unsupported(format!(
            "the profile has format version {newer}, and this vksort reads up to {VERSION}: update it, or tune again"
        ))),
        _ => invalid(format!("this is not a profile: it must start with a line such as `{HEADING} {VERSION}`")),
    }
}

fn damaged<T>(line: u32, cause: &str) -> Result<T> {
    invalid(format!("line {line} of the profile: {cause}"))
}

struct Entry<'a> {
    line: u32,
    value: &'a str,
}

impl Entry<'_> {
    fn number(&self) -> Result<u32> {
        let value = self.value.to_ascii_lowercase();
        let number = value.strip_prefix("0x").map_or_else(|| value.parse(), |digits| u32::from_str_radix(digits, 16));
        number.or_else(|_| damaged(self.line, &format!("{:?} is not a whole number below 2^32", self.value)))
    }
}

/// By their names in lower case.
struct Entries<'a>(BTreeMap<String, Entry<'a>>);

impl<'a> Entries<'a> {
    fn read(lines: &[(u32, &'a str)]) -> Result<Self> {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter))
        };
        let mut entries = BTreeMap::new();
        for &(line, text) in lines {
            let Some((name, value)) = text.split_once('=').filter(|(name, _)| is_name(name.trim())) else {
                return damaged(line, "it is not NAME = VALUE");
            };
            let name = name.trim().to_ascii_lowercase();
            if let Some(earlier) = entries.insert(name.clone(), Entry { line, value: value.trim() }) {
                return damaged(line, &format!("line {} sets {name} too", earlier.line));
            }
        }
        Ok(Self(entries))
    }

    fn required(&mut self, name: &str) -> Result<Entry<'a>> {
        self.0.remove(name).map_or_else(|| invalid(format!("the profile has no line `{name} = ...`")), Ok)
    }
}
