//! Replies as columns for people, or as the API's own JSON for programs.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Flags;

impl Flags {
    /// Prints a row for each item of an array, or one for an object. A column with nothing in it is left out.
    pub fn tabulate<T: DeserializeOwned, const N: usize>(
        &self,
        reply: Value,
        headings: [&str; N],
        row: impl Fn(T) -> [String; N],
    ) -> anyhow::Result<()> {
        if self.json {
            say!("{reply:#}");
            return Ok(());
        }
        let items = if reply.is_array() { reply } else { Value::Array(vec![reply]) };
        let rows: Vec<_> = serde_json::from_value::<Vec<T>>(items)?.into_iter().map(row).collect();
        say!("{}", if rows.is_empty() { "There are none.".into() } else { columns(headings, &rows) });
        Ok(())
    }
}

/// An empty cell for a value that is absent.
pub fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn columns<const N: usize>(headings: [&str; N], rows: &[[String; N]]) -> String {
    let mut lines = vec![String::new(); rows.len() + 1];
    for column in (0..N).filter(|&column| rows.iter().any(|row| !row[column].is_empty())) {
        let cells = || [headings[column]].into_iter().chain(rows.iter().map(|row| row[column].as_str()));
        let width = cells().map(|cell| cell.chars().count()).max().unwrap_or_default();
        for (line, cell) in lines.iter_mut().zip(cells()) {
            // Bidders choose their own names, and a terminal would obey a control character in one.
            *line += &format!("{:width$}  ", cell.replace(char::is_control, " "));
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_and_hold_no_control_character() {
        let rows = [["Zoë\u{1b}[2J", "", "1"], ["A\nB", "", "2"]].map(|row| row.map(String::from));
        assert_eq!(columns(["NAME", "EMAIL", "PADDLE"], &rows), "NAME     PADDLE\nZoë [2J  1\nA B      2");
    }
}
