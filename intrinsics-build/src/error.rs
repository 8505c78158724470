//! What stops the build script.

/// Any error ends as a line for cargo, so none needs a type of its own.
pub(crate) type BuildResult<T> = Result<T, Box<dyn std::error::Error>>;
