//! Files, modules and scopes: each name to a typed id, with its references.

mod items;
mod libraries;
mod load;
pub mod prelude;
mod scopes;

pub use self::items::*;
pub use self::load::{Files, ROOT_FILE, Root, plain_path};
pub use self::scopes::{Def, Place, Reference, Space, Target};
