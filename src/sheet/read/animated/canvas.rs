//! Lays patches on a canvas, and takes them off again.

use bytemuck::Pod;

use super::Disposal;
use crate::base::{Pixmap, Rect, Rgba, any_soft};

/// Undoes the last patch, and gives what will undo the one that is about to cover `rect`.
pub(super) fn dispose<P: Pod + PartialEq>(
    canvas: &mut Pixmap<P>,
    undo: Option<(Rect, &Pixmap<P>)>,
    rect: Rect,
    disposal: Disposal,
) -> Option<Pixmap<P>> {
    if let Some((rect, pixels)) = undo {
        canvas.paste(pixels, rect.left, rect.top);
    }
    match disposal {
        Disposal::Keep => None,
        Disposal::Clear => Some(Pixmap::blank(rect.size())),
        Disposal::Restore => Some(canvas.cropped(rect)),
    }
}

/// Lays one row of a patch.
pub(super) fn lay(below: &mut [Rgba], above: &[Rgba], blends: bool) {
    let pairs = below.iter_mut().zip(above);
    if !blends {
        pairs.for_each(|(below, above)| *below = above.normalized());
    } else if any_soft(above) {
        pairs.for_each(|(below, &above)| *below = over(*below, above));
    } else {
        // Without a branch for each pixel, this vectorises.
        pairs.for_each(|(below, above)| {
            *below = Rgba::from_bits(if above.bits() >> 24 == 0 { below.bits() } else { above.bits() });
        });
    }
}

/// Source-over with straight alpha, rounded once.
#[inline(always)]
fn over(below: Rgba, above: Rgba) -> Rgba {
    match above.a {
        0 => below,
        255 => above,
        _ => {
            let (front, back) = (255 * u32::from(above.a), u32::from(below.a) * u32::from(255 - above.a));
            let total = front + back;
            let mix =
                |below: u8, above: u8| ((u32::from(above) * front + u32::from(below) * back + total / 2) / total) as u8;
            Rgba::new(mix(below.r, above.r), mix(below.g, above.g), mix(below.b, above.b), ((total + 127) / 255) as u8)
        }
    }
}
