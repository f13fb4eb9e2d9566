//! Adding a photograph to a lot or an item.

use axum::body::Body;
use serde::{Deserialize, Serialize};

use crate::{app::App, error::ApiError, photographs};

#[derive(Deserialize, utoipa::IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Placing {
    /// Counted from 1. It replaces the picture there; past the last, it is added. One that is there already moves there.
    #[param(value_type = Option<usize>, minimum = 1)]
    pub place: Option<std::num::NonZeroUsize>,
}

#[derive(Serialize, utoipa::ToSchema)]
pub struct Stored {
    pub url: String,
}

pub async fn store(app: &App, upload: Body) -> Result<Stored, ApiError> {
    let photograph = photographs::process(app, upload).await?;
    let (picture, thumbnail) =
        tokio::try_join!(photographs::store(app, photograph.picture), photographs::store(app, photograph.thumbnail))?;
    Ok(Stored { url: format!("/v1/photographs/{picture}/{thumbnail}") })
}
