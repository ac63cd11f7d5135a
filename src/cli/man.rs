//! `man`.

use spriteanim::Result;

/// The page of a program, or of one of its commands, in roff.
pub fn page(program: clap::Command, command: Option<String>) -> Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let page = command
        .map_or(Ok(&program), |name| program.find_subcommand(&name).ok_or(format!("there is no command `{name}`")))?;
    let source = concat!("spriteanim ", env!("CARGO_PKG_VERSION"));
    let mut roff = Vec::new();
    // With an empty date, the source would be taken for the date.
    clap_mangen::Man::new(page.clone()).date(" ").source(source).render(&mut roff)?;
    // clap_mangen has one heading for whatever follows the options.
    let roff = String::from_utf8_lossy(&roff).replace("\nExit status: ", "\n.SH \"EXIT STATUS\"\n");
    Ok(["Examples", "Example"].iter().fold(roff, |roff, label| roff.replace(&format!("EXTRA\n{label}:"), "EXAMPLES")))
}
