//! Calls of the runtime's built-ins, with each type parameter as a `Val`.

use meliorate::__private as rt;
use meliorate::__private::types::{Cx, Data, Done, Val};

use super::Step;

macro_rules! adapters {
    ($($name:ident($($argument:ident: $ty:ident),*);)*) => {$(
        #[allow(unused_mut, unused_variables)]
        fn $name<$($ty: Data,)* R: Data>(function: impl Fn($($ty,)* &mut Cx) -> Done<R> + Send + Sync + 'static, arguments: Vec<Step>) -> Step {
            let mut arguments = arguments.into_iter();
            $(let $argument = arguments.next().expect("the checker counts arguments");)*
            Box::new(move |frame, cx| function($(rt::unpack($argument(frame, cx)?),)* cx).map(|result| rt::pack(result, cx)))
        }
    )*};
}

adapters! {
    taking_0();
    taking_1(a: A);
    taking_2(a: A, b: B);
    taking_3(a: A, b: B, c: C);
    taking_4(a: A, b: B, c: C, d: D);
}

/// In the order of the prelude. Each makes the call from its arguments.
pub const BUILTINS: &[fn(Vec<Step>) -> Step] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));
