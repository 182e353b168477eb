//! An error, as a status and `{"error"}`.

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::json::Json;
use crate::app::AppError;
use crate::engine::EngineError;

pub struct Problem(pub StatusCode, pub String);

#[derive(serde::Serialize, schemars::JsonSchema)]
pub struct Error {
    /// The cause, and what to do.
    error: String,
    /// The same, for someone in a browser: it names no flag, command or variable.
    plain: String,
}

impl Problem {
    pub fn missing(message: &str) -> Self {
        Self(StatusCode::NOT_FOUND, message.to_owned())
    }

    pub fn wrong(message: impl ToString) -> Self {
        Self(StatusCode::BAD_REQUEST, message.to_string())
    }
}

impl From<AppError> for Problem {
    fn from(error: AppError) -> Self {
        let status = match &error {
            AppError::Usage(_) | AppError::Config(_) | AppError::Engine(EngineError::Task(_)) => {
                StatusCode::BAD_REQUEST
            }
            AppError::Engine(EngineError::Unknown(_) | EngineError::NoRevision { .. })
            | AppError::NoCollection(_)
            | AppError::NoOriginal => StatusCode::NOT_FOUND,
            AppError::Engine(EngineError::Store(_)) | AppError::Store(_) | AppError::Output { .. } => {
                StatusCode::INTERNAL_SERVER_ERROR
            }
            AppError::Engine(_) | AppError::KeyUsed(_) | AppError::KeyBusy => StatusCode::CONFLICT,
            AppError::Full(_) => StatusCode::TOO_MANY_REQUESTS,
            AppError::Outside(_) | AppError::Models(_) => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self(status, error.to_string())
    }
}

impl From<EngineError> for Problem {
    fn from(error: EngineError) -> Self {
        AppError::from(error).into()
    }
}

impl From<PathRejection> for Problem {
    fn from(rejection: PathRejection) -> Self {
        Self::missing(&rejection.body_text())
    }
}

impl From<QueryRejection> for Problem {
    fn from(rejection: QueryRejection) -> Self {
        Self::wrong(rejection.body_text())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (
            self.0,
            Json(Error { plain: crate::app::remedies::message_for_the_web(&self.1), error: self.1 }),
        )
            .into_response();
        let advice = match self.0 {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, "10")),
            _ => None,
        };
        response.headers_mut().extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
        response
    }
}
