//! Format 2. Its records are those of format 1, and it differs in its keys. To change a stored type, declare it again
//! here, with each type that contains it: a declaration takes the place of the import.

pub use super::v1::*;
