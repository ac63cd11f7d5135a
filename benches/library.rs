//! Times the library on one input, for `wide.py`: `library INPUT` prints the seconds to open it, to save it as a GIF,
//! and for a player to give 30 frames in order and then 30 from anywhere.

use std::time::Instant;

use spriteanim::{Animation, Result};

const FRAMES: usize = 30;

fn timed<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    work().inspect(|_| println!("{}", start.elapsed().as_secs_f64()))
}

fn main() -> Result<()> {
    // `cargo bench` gives only flags.
    let Some(input) = std::env::args().nth(1).filter(|argument| !argument.starts_with('-')) else { return Ok(()) };
    let animation = timed(|| Animation::open(&input))?;
    timed(|| animation.save("library.gif"))?;
    let (total, mut random) = (animation.extent().total, fastrand::Rng::with_seed(0));
    let mut player = timed(|| {
        let mut player = animation.player()?;
        (0..FRAMES.min(total)).try_for_each(|frame| player.frame(frame).map(drop)).map(|()| player)
    })?;
    timed(|| (0..FRAMES).try_for_each(|_| player.frame(random.usize(..total)).map(drop)))
}
