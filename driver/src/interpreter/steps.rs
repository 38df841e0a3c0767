//! From the core form to closures.

use std::sync::atomic::Ordering;

use meliorate::__private as rt;
use meliorate::__private::types::{Cx, Done, OpSet, Stop, Val};
use meliorate_dsl::core::{BuildSite, Builders, Code, Function, Label, Miss};
use smallvec::SmallVec;

use super::builtins::BUILTINS;
use super::{Frame, NEXT, RETURN, Step, with_stack};

/// How many levels of code run between two looks at the stack.
const LEVELS: usize = 64;

pub struct Translator<'a> {
    pub function: &'a Function,
    pub sites: &'a [BuildSite],
    pub bodies: &'a mut Vec<(Vec<usize>, Step)>,
}

fn values(steps: &[Step], frame: &mut Frame, cx: &mut Cx) -> Done<SmallVec<[Val; 8]>> {
    let mut values = SmallVec::new();
    for step in steps {
        values.push(step(frame, cx)?);
    }
    Ok(values)
}

fn list(items: &[Val], cx: &mut Cx) -> Done<Val> {
    rt::list(items, cx).map(|list| rt::pack(list, cx))
}

fn number(value: Val) -> usize {
    if let Val::Int(number) = value { number as usize } else { 0 }
}

fn leave(label: Label, value: Step) -> Step {
    Box::new(move |frame, cx| {
        frame.exit = Some((label, value(frame, cx)?));
        Err(Stop::DECLINE)
    })
}

fn repeat(items: impl Iterator<Item = Val>, local: usize, body: &Step, frame: &mut Frame, cx: &mut Cx) -> Done<Val> {
    for item in items {
        frame.locals[local] = item;
        frame.run(NEXT, body, cx)?;
    }
    Ok(Val::None)
}

impl Translator<'_> {
    pub fn step(&mut self, code: &Code, depth: usize) -> Result<Step, String> {
        let step = with_stack(|| self.translate(code, depth + 1))?;
        Ok(if depth.is_multiple_of(LEVELS) { Box::new(move |frame, cx| with_stack(|| step(frame, cx))) } else { step })
    }

    fn steps(&mut self, items: &[Code], depth: usize) -> Result<Vec<Step>, String> {
        items.iter().map(|item| self.step(item, depth)).collect()
    }

    fn translate(&mut self, code: &Code, depth: usize) -> Result<Step, String> {
        /// A closure, after the steps of the code that it runs.
        macro_rules! step {
            ($($name:ident = $code:expr),*; $([$list:ident])? |$frame:pat_param, $cx:pat_param| $body:expr) => {{
                $(let $name = self.step($code, depth)?;)*
                $(let $list = self.steps($list, depth)?;)?
                Box::new(move |$frame, $cx| $body)
            }};
        }
        Ok(match *code {
            Code::Unit | Code::None(_) | Code::Let(_, None) => step!(; |_, _| Ok(Val::None)),
            Code::Keep => step!(; |_, _| Ok(Val::Keep)),
            Code::Bool(truth) => step!(; |_, _| Ok(truth.into())),
            Code::Int(number) | Code::Case(number, _) => step!(; |_, _| Ok(Val::Int(number))),
            Code::Float(number) => step!(; |_, cx| Ok(rt::pack(number, cx))),
            Code::Str(ref text) => {
                let text = text.clone();
                step!(; |_, cx| rt::text(&text, cx).map(Val::Str))
            }
            Code::Option(index, _) => step!(; |_, cx| Ok(rt::option(index, cx))),
            Code::List(_, ref items) | Code::Tuple(_, ref items) => {
                step!(; [items] |frame, cx| list(&values(&items, frame, cx)?, cx))
            }
            Code::Part(ref whole, _, position) => {
                step!(whole = whole; |frame, cx| Ok(whole(frame, cx)?.items()[position]))
            }
            Code::Some(ref inner) | Code::Cast(ref inner, ..) => self.step(inner, depth)?,
            Code::IsSome(ref inner) => {
                step!(inner = inner; |frame, cx| Ok((!matches!(inner(frame, cx)?, Val::None)).into()))
            }
            Code::Not(ref inner) => {
                step!(inner = inner; |frame, cx| Ok(matches!(inner(frame, cx)?, Val::False).into()))
            }
            Code::Get(local) => step!(; |frame, _| Ok(frame.locals[local])),
            Code::Let(local, Some(ref value)) | Code::Set(local, ref value) => step!(value = value; |frame, cx| {
                frame.locals[local] = value(frame, cx)?;
                Ok(Val::None)
            }),
            Code::Unwrap(local, ref parts) => step!(value = &parts[0], otherwise = &parts[1]; |frame, cx| {
                frame.locals[local] = value(frame, cx)?;
                if let Val::None = frame.locals[local] { otherwise(frame, cx) } else { Ok(Val::None) }
            }),
            Code::Sequence(ref items) => {
                step!(; [items] |frame, cx| items.iter().try_fold(Val::None, |_, item| item(frame, cx)))
            }
            Code::If(ref parts) => step!(condition = &parts[0], then = &parts[1], otherwise = &parts[2]; |frame, cx| {
                if let Val::True = condition(frame, cx)? { then(frame, cx) } else { otherwise(frame, cx) }
            }),
            Code::Label(label, ref body) => step!(body = body; |frame, cx| frame.run(label, &body, cx)),
            Code::Exit(label, ref value) => leave(label, self.step(value, depth)?),
            Code::Return(ref value) => leave(RETURN, self.step(value, depth)?),
            Code::Next => leave(NEXT, self.step(&Code::Unit, depth)?),
            Code::Decline => step!(; |_, _| Err(Stop::DECLINE)),
            Code::ForEach(local, ref parts) => step!(list = &parts[0], body = &parts[1]; |frame, cx| {
                repeat(rt::each(rt::unpack(list(frame, cx)?), cx)?, local, &body, frame, cx)
            }),
            Code::Choose(local, count, ref body) => {
                step!(body = body; |frame, cx| repeat(rt::ways(count, cx)?.map(|way| Val::Int(way as i64)), local, &body, frame, cx))
            }
            Code::IsBelow(way, bound) => step!(; |frame, _| Ok((number(frame.locals[way]) < bound).into())),
            Code::Call(function, _, ref arguments) => {
                step!(; [arguments] |frame, cx| frame.machine.call(function, &values(&arguments, frame, cx)?, cx))
            }
            Code::Builtin(builtin, _, ref arguments) => BUILTINS[builtin](self.steps(arguments, depth)?),
            Code::Build(site, ref arguments) => match self.sites[site].builders.clone() {
                Builders::New(builder, order) if order.is_sorted() => {
                    step!(; [arguments] |frame, cx| rt::build(builder, &values(&arguments, frame, cx)?, cx))
                }
                Builders::New(builder, order) => step!(; [arguments] |frame, cx| {
                    let given = values(&arguments, frame, cx)?;
                    rt::build(builder, &SmallVec::<[Val; 8]>::from_iter(order.iter().map(|&position| given[position])), cx)
                }),
                Builders::Copy(builders) => {
                    step!(; [arguments] |frame, cx| rt::rebuild(&builders, &values(&arguments, frame, cx)?, cx))
                }
            },
            // A body is its number, and the locals as they are when it is given away. It changes none that another sees.
            Code::Lambda(ref parameters, ref body) => {
                let body = self.step(body, depth)?;
                self.bodies.push((parameters.clone(), body));
                let index = self.bodies.len() as i64 - 1;
                step!(; |frame, cx| Ok(rt::pack((Val::Int(index), list(&frame.locals, cx)?), cx)))
            }
            Code::Apply(body, ref arguments) => step!(; [arguments] |frame, cx| {
                let (index, locals): (Val, Val) = rt::unpack(frame.locals[body]);
                let (parameters, code) = &frame.machine.bodies[number(index)];
                let mut inner = Frame { machine: frame.machine, locals: locals.items().into(), exit: None };
                parameters.iter().zip(values(&arguments, frame, cx)?).for_each(|(&local, value)| inner.locals[local] = value);
                with_stack(|| code(&mut inner, cx))
            }),
            Code::IsOp(ref op, ref ops, ref traits) => match (ops.clone(), traits.clone()) {
                (ops, traits) if ops.len() == 1 && traits.is_empty() => {
                    step!(op = op; |frame, cx| Ok(rt::is_op(rt::unpack(op(frame, cx)?), ops[0], cx).into()))
                }
                (ops, traits) => {
                    step!(op = op; |frame, cx| Ok(rt::is_among(rt::unpack(op(frame, cx)?), OpSet { ops: &ops, traits: &traits }, cx).into()))
                }
            },
            Code::Operand(ref op, position, way) => step!(op = op; |frame, cx| {
                rt::operand(rt::unpack(op(frame, cx)?), position ^ way.map_or(0, |way| number(frame.locals[way])), cx).map(Val::Value)
            }),
            Code::Field(ref op, ref site, _) => {
                let site = site.clone();
                step!(op = op; |frame, cx| rt::field(rt::unpack(op(frame, cx)?), &site, cx))
            }
            Code::Miss(ref miss) => {
                let Miss { order, check, names, found } = (**miss).clone();
                step!(found = &found; |frame, cx| {
                    match rt::wants_reasons(cx)?.then(|| found(frame, cx)).transpose()?.zip(Some(&names)) {
                        Some((values, Some(names))) => rt::false_guard(order, &check, &Vec::from_iter(names.iter().map(String::as_str)), values, cx),
                        Some((found, None)) => rt::miss(order, &check, found, cx),
                        None => {}
                    }
                    Ok(Val::None)
                })
            }
            Code::Reached(branch) => step!(; |frame, _| {
                // Threads that only read the flag do not fight over its cache line.
                let is_reached = &frame.machine.branches[branch].1;
                if !is_reached.load(Ordering::Relaxed) {
                    is_reached.store(true, Ordering::Relaxed);
                }
                Ok(Val::None)
            }),
            Code::Extern(ref name, ..) => {
                return Err(format!(
                    "{}: error: the rules call the extern fn `{name}`, and the interpreter cannot run Rust; \
                     build them into a crate with `include_rules!`",
                    self.function.place
                ));
            }
        })
    }
}
