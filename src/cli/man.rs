//! `man`.

use spriteanim::Result;

/// The page of a program, or of one of its commands, in roff.
pub fn page(program: clap::Command, command: Option<String>) -> Result<String> {
    let mut program = program.disable_help_subcommand(true);
    program.build();
    let page = match command {
        Some(name) => program.find_subcommand(&name).ok_or(format!("there is no command `{name}`"))?,
        None => &program,
    };
    let source = concat!("spriteanim ", env!("CARGO_PKG_VERSION"));
    let mut roff = Vec::new();
    // With an empty date, the source would be taken for the date.
    clap_mangen::Man::new(page.clone()).date(" ").source(source).render(&mut roff)?;
    // clap_mangen has one heading for whatever follows the options.
    let roff = String::from_utf8_lossy(&roff)
        .replace("\nExit status: ", "\n.SH \"EXIT STATUS\"\n")
        .replace("EXTRA\nExamples:", "EXAMPLES")
        .replace("EXTRA\nExample:", "EXAMPLES");
    Ok(roff)
}
