//! Quotes the words of a command, so that a shell passes each on as it is.

/// PowerShell takes each of these for a single quote.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
/// Between double quotes, these still mean something to PowerShell or to cmd.exe.
const LIVE_IN_DOUBLE_QUOTES: [char; 7] = ['"', '“', '”', '„', '$', '`', '!'];

/// The shells that a command is written for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shell {
    /// sh, bash, zsh and fish.
    Unix,
    /// PowerShell and, where the words allow, cmd.exe.
    Windows,
}

impl Shell {
    pub fn of_this_system() -> Self {
        if cfg!(windows) { Self::Windows } else { Self::Unix }
    }

    /// The words as one command.
    pub fn join(self, words: &[String]) -> String {
        let (prefix, quote): (_, fn(&str) -> String) = match self {
            Self::Unix => ("", quote_for_unix),
            Self::Windows if words.iter().all(|word| suits_double_quotes(word)) => ("", |word| format!("\"{word}\"")),
            // Single quotes protect nothing in cmd.exe, which refuses a line that begins with `&`.
            Self::Windows => ("& ", quote_for_powershell),
        };
        let quoted: Vec<String> =
            words.iter().map(|word| if self.is_plain(word) { word.clone() } else { quote(word) }).collect();
        format!("{prefix}{}", quoted.join(" "))
    }

    fn is_plain(self, word: &str) -> bool {
        let is_separator = |letter| letter == '/' || (self == Self::Windows && letter == '\\');
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-.:".contains(letter) || is_separator(letter);
        !word.is_empty() && word.chars().all(is_plain)
    }
}

/// Backslashes go outside the quotes too, since fish reads them as escapes inside.
fn quote_for_unix(word: &str) -> String {
    let mut quoted = String::from("'");
    for letter in word.chars() {
        match letter {
            '\'' | '\\' => quoted.extend(['\'', '\\', letter, '\'']),
            _ => quoted.push(letter),
        }
    }
    quoted + "'"
}

/// cmd.exe expands a name between two percent signs, and a last backslash would escape the closing quote.
fn suits_double_quotes(word: &str) -> bool {
    let is_live = |letter: char| letter.is_control() || LIVE_IN_DOUBLE_QUOTES.contains(&letter);
    let ends_badly = word.ends_with('\\') && !Shell::Windows.is_plain(word);
    !word.contains(is_live) && word.matches('%').count() < 2 && !ends_badly
}

fn quote_for_powershell(word: &str) -> String {
    let mut quoted = String::from("'");
    for letter in word.chars() {
        if SINGLE_QUOTES.contains(&letter) {
            quoted.push(letter);
        }
        quoted.push(letter);
    }
    quoted + "'"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_double_quotes_unless_a_word_would_be_expanded_in_them() {
        let join = |word: &str| Shell::Windows.join(&["render".into(), word.into()]);
        assert_eq!(join(r"C:\art\hero.png"), r"render C:\art\hero.png");
        assert_eq!(join(r"cats & dogs\run_%d.png"), r#"render "cats & dogs\run_%d.png""#);
        assert_eq!(join("$hero's ’hat.png"), "& render '$hero''s ’’hat.png'");
        assert_eq!(join("%OS%.png"), "& render '%OS%.png'");
    }
}
