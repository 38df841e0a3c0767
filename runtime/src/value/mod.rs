//! The values of the language, the heaps that they are in, and the fuel that pays for them.

mod calls;
mod data;
mod int;
pub mod keys;
pub mod limits;
mod memo;
mod sets;
mod stop;
mod store;
mod text;
mod val;

pub use self::calls::Calls;
pub use self::data::{Data, List, Map};
pub use self::int::Int;
pub use self::sets::LazySet;
pub use self::stop::{Done, Stop, fault, or_fault};
pub use self::store::Store;
pub use self::text::describe;
pub use self::val::{Handle, Str, Val};
