//! Pictures that let the page show through, as a logo may. JPEG cannot hold that.

use image::{DynamicImage, Rgb, RgbImage, Rgba, RgbaImage, imageops};

use crate::{profile, scaling};

pub fn is_in(picture: &DynamicImage) -> bool {
    picture.color().has_alpha() && picture.to_rgba8().pixels().any(|&Rgba([.., alpha])| alpha < u8::MAX)
}

pub fn on_white(picture: DynamicImage) -> RgbImage {
    if !picture.color().has_alpha() {
        return picture.into_rgb8();
    }
    let mut paper = RgbaImage::from_pixel(picture.width(), picture.height(), Rgba([u8::MAX; 4]));
    imageops::overlay(&mut paper, &picture.into_rgba8(), 0, 0);
    DynamicImage::from(paper).into_rgb8()
}

/// In sRGB, and still transparent.
pub fn scaled(picture: DynamicImage, side: u32, profile: Option<&[u8]>) -> RgbaImage {
    let picture = scaling::transparent_within(picture, side);
    let mut colours = picture.to_rgb8();
    if let Some(profile) = profile {
        profile::apply(profile, &mut colours);
    }
    let mut pixels = picture.into_rgba8();
    for (pixel, &Rgb([red, green, blue])) in pixels.pixels_mut().zip(colours.pixels()) {
        *pixel = Rgba([red, green, blue, pixel[3]]);
    }
    pixels
}
