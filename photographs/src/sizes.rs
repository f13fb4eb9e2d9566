//! The sizes in which a stored photograph is served, each named as a file is: `800.webp`.

use std::{fmt, str::FromStr};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageResult, RgbImage};

use crate::{
    PICTURE_PIXELS, THUMBNAIL_PIXELS, decoder,
    encoding::{self, Purpose},
    profile,
    scaling::within,
    transparency,
};

/// Few, so that caches hold them all and no visitor can fill the disk with others.
const SIDES: [u32; 5] = [160, THUMBNAIL_PIXELS, 800, 1_200, 1_600];
const PREVIEW_PIXELS: u32 = 1_200;
/// Some chats show no picture with a link if its file is larger.
const PREVIEW_BYTES: usize = 600_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Size {
    /// The longer side's pixels, at most.
    side: u32,
    format: Format,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Format {
    Jpeg,
    WebP,
    /// A JPEG that is shrunk until it is under [`PREVIEW_BYTES`].
    Preview,
}

impl Size {
    pub const PICTURE: Self = Self { side: PICTURE_PIXELS, format: Format::Jpeg };
    pub const THUMBNAIL: Self = Self { side: THUMBNAIL_PIXELS, format: Format::Jpeg };
    /// For `og:image`.
    pub const PREVIEW: Self = Self { side: PREVIEW_PIXELS, format: Format::Preview };

    /// It is one of the two files that an upload becomes.
    pub fn is_stored(self) -> bool {
        self == Self::PICTURE || self == Self::THUMBNAIL
    }

    /// Whether the stored file can be sent unchanged, as any but a transparent logo can.
    pub fn is_met_by(self, stored: &[u8]) -> bool {
        self.is_stored() && image::guess_format(stored).ok() != Some(ImageFormat::Png)
    }

    /// Otherwise it comes from the picture.
    pub fn is_from_thumbnail(self) -> bool {
        self.side <= THUMBNAIL_PIXELS
    }

    pub fn content_type(self) -> &'static str {
        match self.format {
            Format::Jpeg | Format::Preview => "image/jpeg",
            Format::WebP => "image/webp",
        }
    }

    /// In sRGB, since a profile would be a large share of a small file.
    pub fn make_from(self, stored: &[u8]) -> ImageResult<Vec<u8>> {
        let mut decoder = decoder(stored)?;
        let profile = decoder.icc_profile()?;
        let picture = DynamicImage::from_decoder(decoder)?;
        if self.format == Format::WebP && transparency::is_in(&picture) {
            return Ok(encoding::transparent_webp(&transparency::scaled(picture, self.side, profile.as_deref())));
        }
        let mut pixels = within(transparency::on_white(picture).into(), self.side).into_rgb8();
        if let Some(profile) = profile {
            profile::apply(&profile, &mut pixels);
        }
        Ok(match self.format {
            Format::Jpeg => encoding::jpeg(&pixels, None, Purpose::Shown),
            Format::WebP => encoding::webp(&pixels),
            Format::Preview => preview(pixels),
        })
    }

    fn all() -> impl Iterator<Item = Self> {
        let in_both_formats = |side| [Format::WebP, Format::Jpeg].map(|format| Self { side, format });
        SIDES.into_iter().flat_map(in_both_formats).chain([Self::PICTURE, Self::PREVIEW])
    }
}

/// Fine grain, as of a carpet or a dark room, hardly compresses.
fn preview(mut pixels: RgbImage) -> Vec<u8> {
    loop {
        let file = encoding::jpeg(&pixels, None, Purpose::Shown);
        if file.len() < PREVIEW_BYTES {
            return file;
        }
        let side = pixels.width().max(pixels.height()) * 5 / 6;
        pixels = within(pixels.into(), side).into_rgb8();
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.format {
            Format::Jpeg => write!(f, "{}.jpg", self.side),
            Format::WebP => write!(f, "{}.webp", self.side),
            Format::Preview => write!(f, "preview.jpg"),
        }
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::all().find(|size| size.to_string() == name).ok_or_else(|| {
            let names: Vec<String> = Self::all().map(|size| size.to_string()).collect();
            format!("a photograph comes as {}", names.join(", "))
        })
    }
}
