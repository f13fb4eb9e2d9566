//! Making pixels fewer.

use fast_image_resize::{ResizeOptions, Resizer};
use image::DynamicImage;

/// Keeps the shape, and never enlarges.
pub fn within(picture: DynamicImage, pixels: u32) -> DynamicImage {
    // A fourth channel may be an ink, and weighing the others by it would take a second copy of the upload.
    resize(picture, pixels, ResizeOptions::new().use_alpha(false))
}

/// As [`within`], but the colour of a pixel that cannot be seen does not stain its neighbours.
pub fn transparent_within(picture: DynamicImage, pixels: u32) -> DynamicImage {
    resize(picture, pixels, ResizeOptions::new().use_alpha(true))
}

fn resize(picture: DynamicImage, pixels: u32, options: ResizeOptions) -> DynamicImage {
    let longest = picture.width().max(picture.height());
    if longest <= pixels {
        return picture;
    }
    let scaled = |side: u32| ((f64::from(side) * f64::from(pixels) / f64::from(longest)).round() as u32).max(1);
    let mut smaller = DynamicImage::new(scaled(picture.width()), scaled(picture.height()), picture.color());
    Resizer::new().resize(&picture, &mut smaller, &options).expect("both have the same kind of pixel");
    smaller
}
